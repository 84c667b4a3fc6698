#pragma once

#include "inventor_cuda/formats/zarr/Metadata.h"

namespace inventor_cuda::zarr {

/// The part of an array that is one frame of ours.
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
