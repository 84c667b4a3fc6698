#include "inventor_cuda/core/Numbers.h"

#include "algorithms/core/Elements.h"

namespace inventor_cuda {

std::vector<std::byte> toElements(std::span<const double> numbers, ElementType type) {
  const ElementType partType = algorithms::partTypeOf(type);
  std::vector<std::byte> bytes(numbers.size() * sizeOf(partType));
  for (std::int64_t index = 0; index < std::ssize(numbers); ++index) {
    algorithms::storeAs(partType, bytes.data(), index, numbers[index]);
  }
  return bytes;
}

}  // namespace inventor_cuda
