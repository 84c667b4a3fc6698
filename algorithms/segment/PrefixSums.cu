#include "algorithms/core/ForEach.h"
#include "algorithms/segment/PrefixSums.h"

namespace inventor_cuda::algorithms {
namespace {

constexpr std::int64_t chunkLength = 16;

/// All loads are under way at once.
template <class Number>
PORTABLE std::array<Number, chunkLength> chunkOf(const Number* numbers, std::int64_t count, std::int64_t chunk) {
  std::array<Number, chunkLength> own{};
  UNROLL
  for (int index = 0; index < chunkLength; ++index) {
    if (chunk * chunkLength + index < count) own[index] = numbers[chunk * chunkLength + index];
  }
  return own;
}

template <class Number>
struct SumChunk {
  PORTABLE void operator()(std::int64_t chunk) const {
    std::uint64_t sum = 0;
    UNROLL
    for (const Number number : chunkOf(numbers, count, chunk)) sum += number;
    sums[chunk] = sum;
  }

  const Number* numbers;
  std::int64_t count;
  std::uint64_t* sums;
};

template <class Number>
struct AddUpChunk {
  PORTABLE void operator()(std::int64_t chunk) const {
    const std::array<Number, chunkLength> own = chunkOf(numbers, count, chunk);
    auto sum = static_cast<Number>(chunk > 0 ? sums[chunk - 1] : 0);
    UNROLL
    for (int index = 0; index < chunkLength; ++index) {
      if (chunk * chunkLength + index < count) numbers[chunk * chunkLength + index] = sum += own[index];
    }
  }

  Number* numbers;
  std::int64_t count;
  const std::uint64_t* sums;
};

/// Gives the address of the total.
template <class Number>
const std::uint64_t* addUp(Stream stream, Number* numbers, std::int64_t count, std::uint64_t* sums) {
  const std::int64_t chunks = divideRoundingUp(count, chunkLength);
  forEachIndex(stream, chunks, SumChunk<Number>{numbers, count, sums});
  const std::uint64_t* const total = chunks > 1 ? addUp(stream, sums, chunks, sums + chunks) : sums;
  forEachIndex(stream, chunks, AddUpChunk<Number>{numbers, count, sums});
  return total;
}

}  // namespace

std::uint64_t sumPrefixes(Stream stream, std::uint32_t* numbers, std::int64_t count, Buffer& scratch) {
  std::uint64_t total = 0;
  if (count == 0) return total;
  auto* const sums = reserveRoomFor<std::uint64_t>(scratch, stream, count / (chunkLength - 1) + 16);
  stream.download(&total, addUp(stream, numbers, count, sums), sizeof(total));
  return total;
}

}  // namespace inventor_cuda::algorithms
