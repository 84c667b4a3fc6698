#pragma once

#include <array>

#include "algorithms/core/Boundary.h"
#include "algorithms/core/ForEach.h"

namespace inventor_cuda::algorithms {

/// Every `step`th sample of a source from `origin` on. It may reach beyond the source's edges.
struct SampledBox {
  /// The source's index, or -1 for a zero.
  PORTABLE std::int64_t sourceIndex(int axis, std::int64_t index) const {
    return resolve(origin[axis] + step[axis] * index, sourceSize[axis], boundary);
  }

  Dimensions sourceSize;
  Dimensions size;
  Dimensions origin;
  Dimensions step;
  int components;
  Boundary boundary;
};

namespace detail {

/// Each call copies a few rows, so that a GPU has their loads in flight together.
template <class From, class To, class Map>
struct BoxCopy {
  static constexpr int rowsPerCall = 8;

  PORTABLE void operator()(std::int64_t element, std::int64_t rowGroup, std::int64_t z) const {
    const std::int64_t x = box.components == 1 ? element : element / box.components;
    const std::int64_t y = rowGroup * rowsPerCall;
    const std::int64_t fromX = box.sourceIndex(0, x);
    const std::int64_t fromZ = box.sourceIndex(2, z);
    const bool isZero = fromX < 0 || fromZ < 0;
    const std::int64_t fromPitch = box.sourceSize[0] * box.components;
    const std::int64_t toPitch = box.size[0] * box.components;
    const std::int64_t column = fromZ * box.sourceSize[1] * fromPitch + (fromX - x) * box.components + element;
    To* const to = result + (z * box.size[1] + y) * toPitch + element;
    const std::int64_t top = box.origin[1] + box.step[1] * y;
    const auto rows = lesserOf<std::int64_t>(box.size[1] - y, rowsPerCall);
    if (!isZero && rows == rowsPerCall && top >= 0 && top + (rowsPerCall - 1) * box.step[1] < box.sourceSize[1])
      return copyRows(source + column + top * fromPitch, box.step[1] * fromPitch, to, toPitch);
    for (int row = 0; row < rows; ++row) {
      const std::int64_t fromY = box.sourceIndex(1, y + row);
      to[row * toPitch] = Map{}(isZero || fromY < 0 ? From{} : source[column + fromY * fromPitch]);
    }
  }

  PORTABLE static void copyRows(const From* from, std::int64_t fromPitch, To* to, std::int64_t toPitch) {
    std::array<From, rowsPerCall> values{};
    UNROLL
    for (int row = 0; row < rowsPerCall; ++row) values[row] = from[row * fromPitch];
    UNROLL
    for (int row = 0; row < rowsPerCall; ++row) to[row * toPitch] = Map{}(values[row]);
  }

  const From* source;
  To* result;
  SampledBox box;
};

}  // namespace detail

/// Writes `Map{}(element)` for each element of the box. Call it from a .cu file.
template <class Map, class From, class To>
void copyBox(Stream stream, const From* source, To* result, const SampledBox& box) {
  using Copy = detail::BoxCopy<From, To, Map>;
  const auto rowGroups = divideRoundingUp<std::int64_t>(box.size[1], Copy::rowsPerCall);
  forEach(stream, {box.size[0] * box.components, rowGroups, box.size[2]}, Copy{source, result, box});
}

}  // namespace inventor_cuda::algorithms
