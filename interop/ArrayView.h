#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "ElementType.h"

namespace inventor_cuda {

/// Samples along x, y and z. In memory x runs fastest.
using Dimensions = std::array<std::int64_t, 3>;

/// Four rows that take the column (i, j, k, 1) to the world: the transpose of an SbMatrix.
using Matrix = std::array<std::array<double, 4>, 4>;

inline constexpr Matrix identityMatrix{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

inline constexpr int maxComponents = 4;

/// All that there is to know about an array but its values. The components of a sample lie side by side.
struct INVENTOR_CUDA_API Layout {
  ElementType type = ElementType::FLOAT;
  Dimensions dimensions{0, 0, 0};
  int components = 1;
  Matrix matrix = identityMatrix;

  std::int64_t sampleCount() const { return dimensions[0] * dimensions[1] * dimensions[2]; }
  std::int64_t elementCount() const { return sampleCount() * components; }
  std::size_t sampleBytes() const { return sizeOf(type) * static_cast<std::size_t>(components); }

  /// Throws an Error if a size is negative, or if their product overflows.
  std::size_t byteCount() const;

  /// The volume of one sample in the world. It is negative if the matrix mirrors.
  double signedSampleVolume() const;

  /// (z, y, x, components), without the leading axes and the component axis where those are 1.
  std::vector<std::int64_t> numpyShape() const;

  Layout as(ElementType other) const { return {other, dimensions, components, matrix}; }

  /// The layout of a filter's result: integers become FLOAT, and the other types stay.
  Layout asFloating() const { return as(isInteger(type) ? ElementType::FLOAT : type); }

  /// The same samples in the same places, with an axis of length 1 moved to z. A volume stays as it is.
  Layout asImage() const;

  /// Whether the axis runs against the nearest one of the world. A texture turns such an axis back.
  bool runsBackwards(int axis) const;

  bool operator==(const Layout&) const = default;
};

/// An array that somebody else owns. `data` is an address in the context that holds the array.
struct ConstArrayView {
  const void* data = nullptr;
  Layout layout;
};

struct ArrayView {
  void* data = nullptr;
  Layout layout;

  operator ConstArrayView() const { return {data, layout}; }
};

}  // namespace inventor_cuda
