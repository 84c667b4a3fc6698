#include <algorithm>
#include <cstring>

#include "algorithms/core/ForEach.h"
#include "algorithms/fill/Fill.h"

#ifdef __CUDACC__
#include "algorithms/fill/WideFill.cuh"
#endif

namespace inventor_cuda::algorithms {
namespace {

/// Writes one word of the pattern, for rows and patterns that suit nothing wider.
template <class Word>
struct FillWords {
  PORTABLE void operator()(std::int64_t x, std::int64_t row, std::int64_t slice) const {
    auto* words = reinterpret_cast<Word*>(region.start + slice * region.slicePitch + row * region.rowPitch);
    words[x] = pattern[patternWords == 1 ? 0 : x % patternWords];
  }

  PitchedRegion region;
  std::int64_t patternWords;
  std::array<Word, maxPatternBytes / sizeof(Word)> pattern;
};

template <class Word>
void fillWords(Stream stream, const PitchedRegion& region, std::span<const std::byte> pattern) {
  constexpr auto wordBytes = static_cast<std::int64_t>(sizeof(Word));
  FillWords<Word> operation{region, std::ssize(pattern) / wordBytes, {}};
  std::memcpy(operation.pattern.data(), pattern.data(), pattern.size());
  forEach(stream, {region.rowBytes / wordBytes, region.rows, region.slices}, operation);
}

/// Turns rows and slices that have no gap between them into one long row.
PitchedRegion joinRows(PitchedRegion region) {
  if (region.rows > 1 && region.rowPitch != region.rowBytes) return region;
  region = {region.start, region.rowBytes * region.rows, region.slices, region.slicePitch};
  if (region.rows > 1 && region.rowPitch != region.rowBytes) return region;
  return {region.start, region.rowBytes * region.rows};
}

/// The shortest pattern that gives the same bytes: an RGB gray is one byte, and any zero is.
std::span<const std::byte> shorten(std::span<const std::byte> pattern) {
  for (std::size_t period = 1; period < pattern.size(); ++period) {
    if (pattern.size() % period == 0 &&
        std::equal(pattern.begin() + static_cast<std::ptrdiff_t>(period), pattern.end(), pattern.begin())) {
      return pattern.first(period);
    }
  }
  return pattern;
}

}  // namespace

void fill(Stream stream, PitchedRegion region, std::span<const std::byte> pattern) {
  if (region.rowBytes == 0 || region.rows == 0 || region.slices == 0) return;
  region = joinRows(region);
  pattern = shorten(pattern);
  // A power of two divides all of these only if it divides their bitwise or.
  const std::uint64_t alignment = reinterpret_cast<std::uintptr_t>(region.start) | pattern.size() |
                                  static_cast<std::uint64_t>(region.rowPitch | region.slicePitch);
#ifdef __CUDACC__
  if (!stream.isHost() && alignment % pattern.size() == 0 && suitsWideFill(region, pattern)) {
    return fillWide(stream, region, pattern);
  }
#endif
  if (alignment % 8 == 0) {
    fillWords<std::uint64_t>(stream, region, pattern);
  } else if (alignment % 4 == 0) {
    fillWords<std::uint32_t>(stream, region, pattern);
  } else if (alignment % 2 == 0) {
    fillWords<std::uint16_t>(stream, region, pattern);
  } else {
    fillWords<std::uint8_t>(stream, region, pattern);
  }
}

void fillBox(Stream stream, const ArrayView& array, const Dimensions& origin, const Dimensions& size,
             std::span<const std::byte> sample) {
  const std::int64_t rowPitch = array.layout.dimensions[0] * std::ssize(sample);
  const std::int64_t slicePitch = array.layout.dimensions[1] * rowPitch;
  const std::int64_t offset = origin[0] * std::ssize(sample) + origin[1] * rowPitch + origin[2] * slicePitch;
  if (array.layout.sampleCount() == 0) return;
  fill(stream,
       {static_cast<std::byte*>(array.data) + offset, size[0] * std::ssize(sample), size[1], rowPitch, size[2],
        slicePitch},
       sample);
}

void clear(Stream stream, const ArrayView& array) {
  constexpr std::array<std::byte, 1> zero{};
  fill(stream, {static_cast<std::byte*>(array.data), static_cast<std::int64_t>(array.layout.byteCount())}, zero);
}

}  // namespace inventor_cuda::algorithms
