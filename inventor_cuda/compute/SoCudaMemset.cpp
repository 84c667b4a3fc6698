#include <inventor_cuda/SoCudaMemset.h>

#include <algorithm>

#include "algorithms/fill/Fill.h"
#include "interop/Text.h"
#include "inventor_cuda/compute/FilterFields.h"
#include "inventor_cuda/core/Numbers.h"

using namespace inventor_cuda;

namespace {

Layout newLayout(const SoCudaMemset& node) {
  const auto type = static_cast<ElementType>(node.type.getValue());
  const int given = std::clamp(node.value.getNum() / numbersPerElement(type), 1, maxComponents);
  return readLayout(type, node.dimensions, node.components.getValue() == 0 ? given : readComponents(node.components));
}

std::vector<std::byte> readSample(const SoMFDouble& value, const Layout& layout) {
  const int perElement = numbersPerElement(layout.type);
  const int perSample = perElement * layout.components;
  const int given = value.getNum();
  if (given != 1 && given != perElement && given != perSample) {
    throw FieldError(value, concat("there are ", given, " numbers, and a sample of ", layout.components, " x ",
                                   nameOf(layout.type), " takes ", perSample, ", or one element for all components"));
  }
  std::vector<double> numbers(perSample);
  for (int index = 0; index < perSample; ++index) {
    const bool isMissingImaginaryPart = given < perElement && index % 2 == 1;
    numbers[index] = isMissingImaginaryPart ? 0 : value[index % given];
  }
  return toElements(numbers, layout.type);
}

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaMemset, SoCudaNode)

SoCudaMemset::SoCudaMemset() {
  SO_NODE_CONSTRUCTOR(SoCudaMemset);
  SO_NODE_ADD_FIELD(input, (nullptr));
  SO_NODE_ADD_FIELD(type, (FLOAT));
  SO_NODE_ADD_FIELD(dimensions, (1, 1, 1));
  SO_NODE_ADD_FIELD(components, (0));
  SO_NODE_ADD_FIELD(value, (0));
  SO_NODE_ADD_FIELD(origin, (0, 0, 0));
  SO_NODE_ADD_FIELD(size, (0, 0, 0));
  defineTypeEnum(type);
}

void SoCudaMemset::compute(Evaluation& run) const {
  const bool copies = input.getValue() != nullptr;
  const ConstArrayView source = copies ? run.input(input) : ConstArrayView{nullptr, newLayout(*this)};
  const std::vector<std::byte> sample = readSample(value, source.layout);
  const Dimensions boxSize = readBoxSize(origin, size, source.layout.dimensions);
  const ArrayView result =
      copies ? run.output(source.layout) : blaming(dimensions, [&] { return run.output(source.layout); });

  if (boxSize != result.layout.dimensions) {
    if (copies) {
      run.stream().copy(result.data, source.data, source.layout.byteCount());
    } else {
      algorithms::clear(run.stream(), result);
    }
  }
  algorithms::fillBox(run.stream(), result, toDimensions(origin.getValue()), boxSize, sample);
}
