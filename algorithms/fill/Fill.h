#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "interop/ArrayView.h"
#include "interop/Stream.h"

namespace inventor_cuda::algorithms {

/// Rows of bytes, with gaps between the rows and between the slices.
struct PitchedRegion {
  std::byte* start = nullptr;
  std::int64_t rowBytes = 0;
  std::int64_t rows = 1;
  std::int64_t rowPitch = 0;
  std::int64_t slices = 1;
  std::int64_t slicePitch = 0;
};

inline constexpr std::size_t maxPatternBytes = 64;

/// Repeats `pattern` along each row. A row holds a whole number of patterns, and starts at an address
/// that is aligned as the pattern's elements need.
void fill(Stream stream, PitchedRegion region, std::span<const std::byte> pattern);

/// Sets the samples of a box, which must lie inside the array, to the bytes of `sample`.
void fillBox(Stream stream, const ArrayView& array, const Dimensions& origin, const Dimensions& size,
             std::span<const std::byte> sample);

void clear(Stream stream, const ArrayView& array);

}  // namespace inventor_cuda::algorithms
