#include <cstring>

#include "algorithms/bricks/BrickCopy.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/core/Words.h"

namespace inventor_cuda::algorithms {
namespace {

struct VisitBrick {
  PORTABLE std::int64_t sampleAt(std::int64_t x, std::int64_t y, std::int64_t z) const {
    const auto along = [&](std::int64_t index, int axis) {
      return clamped<std::int64_t>(origin[axis] + index, 0, size[axis] - 1);
    };
    return (along(z, 2) * size[1] + along(y, 1)) * size[0] + along(x, 0);
  }

  template <class Word>
  PORTABLE void visit(std::int64_t x, std::int64_t y, std::int64_t z) const {
    const auto* const words = static_cast<const Word*>(source);
    const std::int64_t count = sampleBytes / static_cast<int>(sizeof(Word));
    const Word* const own = words + sampleAt(x, y, z) * count;
    const std::int64_t target = (((place[2] + z) * room[1] + place[1] + y) * room[0] + place[0] + x) * count;
    NO_UNROLL
    for (std::int64_t word = 0; word < count; ++word) {
      if (destination) static_cast<Word*>(destination)[target + word] = own[word];
      if (varies && own[word] != words[sampleAt(0, 0, 0) * count + word]) poke(*varies, 1);
    }
  }

  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    if (varies && peek(*varies) != 0) return;
    if (sampleBytes % 4 == 0) return visit<std::uint32_t>(x, y, z);
    sampleBytes % 2 == 0 ? visit<std::uint16_t>(x, y, z) : visit<std::uint8_t>(x, y, z);
  }

  /// For the CPU: the part of the row that lies inside the source takes one memcpy or memcmp.
  void visitRow(std::int64_t y, std::int64_t z, std::int64_t length) const {
    const auto first = clamped<std::int64_t>(-origin[0], 0, length - 1);
    const std::int64_t end = clamped(size[0] - origin[0], first + 1, length);
    for (std::int64_t x = 0; x < length; x = x == first ? end : x + 1) (*this)(x, y, z);
    const auto* const row = static_cast<const char*>(source) + sampleAt(first, y, z) * sampleBytes;
    const std::size_t bytes = (end - first) * sampleBytes;
    const std::int64_t target = ((place[2] + z) * room[1] + place[1] + y) * room[0] + place[0] + first;
    if (destination) std::memcpy(static_cast<char*>(destination) + target * sampleBytes, row, bytes);
    if (varies && std::memcmp(row, row + sampleBytes, bytes - sampleBytes) != 0) *varies = 1;
  }

  const void* source;
  Dimensions size;
  int sampleBytes;
  Dimensions origin;
  std::uint32_t* varies;
  void* destination = nullptr;
  Dimensions room{};
  Dimensions place{};
};

void visitBrick(Stream stream, const Dimensions& size, const VisitBrick& visit) {
  if (!stream.isHost()) return forEach(stream, size, visit);
  for (std::int64_t row = 0; row < size[1] * size[2] && (!visit.varies || *visit.varies == 0); ++row)
    visit.visitRow(row % size[1], row / size[1], size[0]);
}

}  // namespace

void copyBrick(Stream stream, const ConstArrayView& source, const Box& box, const ArrayView& destination,
               const Dimensions& place) {
  visitBrick(stream, box.size,
             VisitBrick{source.data, source.layout.dimensions, static_cast<int>(source.layout.sampleBytes()),
                        box.origin, nullptr, destination.data, destination.layout.dimensions, place});
}

void findIfVaries(Stream stream, const ConstArrayView& source, const Box& box, std::uint32_t* varies) {
  visitBrick(stream, box.size,
             VisitBrick{source.data, source.layout.dimensions, static_cast<int>(source.layout.sampleBytes()),
                        box.origin, varies});
}

}  // namespace inventor_cuda::algorithms
