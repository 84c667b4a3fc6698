#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "Description.h"
#include "ElementType.h"

namespace inventor_cuda {

/// Samples along x, y and z. In memory x runs fastest.
using Dimensions = std::array<std::int64_t, 3>;

/// A part of an array.
struct Box {
  std::int64_t end(int axis) const { return origin[axis] + size[axis]; }
  std::int64_t sampleCount() const { return size[0] * size[1] * size[2]; }
  bool operator==(const Box&) const = default;

  Dimensions origin{};
  Dimensions size{};
};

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
  Description description{};

  std::int64_t sampleCount() const { return dimensions[0] * dimensions[1] * dimensions[2]; }
  std::int64_t elementCount() const { return sampleCount() * components; }
  std::size_t sampleBytes() const { return sizeOf(type) * static_cast<std::size_t>(components); }

  /// Throws an Error if a size is negative, or if their product overflows.
  std::size_t byteCount() const;

  /// The volume of one sample in the world. It is negative if the matrix mirrors.
  double signedSampleVolume() const;

  /// (z, y, x, components), without the leading axes and the component axis where those are 1.
  std::vector<std::int64_t> numpyShape() const;

  /// An array from an npy file, or from the application, has no matrix until it is given one.
  bool hasMatrix() const { return description.world.isGiven || matrix != identityMatrix; }
  /// The length in the world of a step along one of the array's axes.
  double spacing(int axis) const;

  Box box() const { return {{}, dimensions}; }
  /// The same layout with other dimensions. The matrix is unchanged, so it still describes the whole array.
  Layout sized(const Dimensions& size) const { return {type, size, components, matrix, description}; }
  Layout as(ElementType other) const { return {other, dimensions, components, matrix, description}; }
  /// The layout of a filter's result: integers become FLOAT, or DOUBLE if they have 32 bits. The other types stay.
  Layout asFloating() const {
    return {isInteger(type) ? realTypeFor(type) : type, dimensions, components, matrix, description.blended()};
  }
  /// Like asFloating(), for a filter that keeps the unit of the values.
  Layout asFiltered() const {
    Layout result = asFloating();
    result.description.valueUnit = description.valueUnit;
    result.description.window = description.window;
    return result;
  }
  /// A copy without the parts of the description that do not fit the number of components or columns.
  Layout consistent() const;
  /// The same samples in the same places, with an axis of length 1 moved to z. A volume stays as it is.
  Layout asImage() const;

  /// Whether the axis points opposite to the nearest world axis. A texture flips such an axis.
  bool runsBackwards(int axis) const;

  /// Compares all but the descriptions.
  bool operator==(const Layout& other) const {
    return type == other.type && dimensions == other.dimensions && components == other.components &&
           matrix == other.matrix;
  }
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
