#include "algorithms/core/ForEach.h"
#include "algorithms/segment/PrefixSums.h"

namespace inventor_cuda::algorithms {
namespace {

constexpr std::int64_t chunkLength = 32;

template <class Number>
struct SumChunk {
  PORTABLE void operator()(std::int64_t chunk) const {
    const Number* const own = numbers + chunk * chunkLength;
    const auto length = static_cast<int>(lesserOf(count - chunk * chunkLength, chunkLength));
    std::uint64_t sum = 0;
    for (int index = 0; index < length; ++index) sum += own[index];
    sums[chunk] = sum;
  }

  const Number* numbers;
  std::int64_t count;
  std::uint64_t* sums;
};

template <class Number>
struct AddUpChunk {
  PORTABLE void operator()(std::int64_t chunk) const {
    Number* const own = numbers + chunk * chunkLength;
    const auto length = static_cast<int>(lesserOf(count - chunk * chunkLength, chunkLength));
    auto sum = static_cast<Number>(chunk > 0 ? sums[chunk - 1] : 0);
    for (int index = 0; index < length; ++index) own[index] = sum += own[index];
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
