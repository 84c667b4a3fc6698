#pragma once

#include <cstring>

#include "interop/Boxes.h"
#include "inventor_cuda/formats/zarr/Metadata.h"

/// What reading and writing chunks have in common.
namespace inventor_cuda::zarr {

/// The cells of a regular grid that a box touches.
struct Cells {
  Cells(const Box& box, const Dimensions& cellSize) : size(cellSize) {
    for (int axis = 0; axis < 3 && box.sampleCount() > 0; ++axis) {
      places.origin[axis] = box.origin[axis] / size[axis];
      places.size[axis] = (box.end(axis) - 1) / size[axis] + 1 - places.origin[axis];
    }
  }

  std::int64_t count() const { return places.sampleCount(); }

  /// In samples, and it may reach beyond the box. z counts fastest, so that threads which work at the same time do not
  /// wait for the same fresh pages, or for the same folder.
  Box operator[](std::int64_t index) const {
    Box cell{{}, size};
    for (int axis = 2; axis >= 0; index /= places.size[axis--])
      cell.origin[axis] = (places.origin[axis] + index % places.size[axis]) * size[axis];
    return cell;
  }

  Dimensions size;
  Box places;
};

/// The steps count elements of `bytes`.
inline void copyElements(char* to, std::int64_t toStep, const char* from, std::int64_t fromStep, std::int64_t count,
                         std::size_t bytes) {
  // A size that the compiler knows makes each copy one instruction.
  const auto copyAs = [=](auto size) {
    for (std::int64_t index = 0; index < count; ++index)
      std::memcpy(to + index * toStep * size, from + index * fromStep * size, size);
  };
  if (toStep == 1 && fromStep == 1) return static_cast<void>(std::memcpy(to, from, count * bytes));
  if (bytes == 1) return copyAs(std::integral_constant<std::size_t, 1>());
  if (bytes == 2) return copyAs(std::integral_constant<std::size_t, 2>());
  if (bytes == 4) return copyAs(std::integral_constant<std::size_t, 4>());
  copyAs(bytes);
}

/// The part of a Zarr array that makes one frame.
struct Selection {
  /// The array's axes that are x, y, z and the components, or -1.
  std::array<int, 4> axes{-1, -1, -1, -1};
  /// The index along each of the others.
  Shape place;
};

/// Reads boxes from the chunks that they touch, on all cores. Errors have `name` before a chunk's key.
Source chunkedSource(Reading& reading, const Node& node, const std::string& name, const Selection& selection,
                     const Layout& layout);

}  // namespace inventor_cuda::zarr
