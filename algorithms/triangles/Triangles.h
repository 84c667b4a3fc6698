#pragma once

#include "algorithms/screen/Appearance.h"
#include "algorithms/screen/Fragments.h"
#include "interop/Buffer.h"

namespace inventor_cuda::algorithms {

/// The pointers are addresses in the stream's context. All but the first may be null.
struct Triangles {
  const Float3* positions;
  const Float3* normals;
  const Rgba* colors;
  const std::uint32_t* indices;
  std::int64_t vertexCount;
  std::int64_t cornerCount;
  bool isGrid;  ///< Whether the indices are the strips of a Grid.
};

/// Where a pixel's samples lie, from its lower left corner.
using SamplePlaces = std::array<Float2, 8>;

/// Draws opaque triangles as OpenGL would, and waits for the device. A thread for each triangle finds the samples that
/// it covers, and then a thread for each sample lights the nearest triangle. Returns false if there were too many large
/// triangles, which are then left out.
bool drawTriangles(Stream stream, const Triangles& triangles, const Viewpoint& view, const Appearance& appearance,
                   const SamplePlaces& places, const Fragments& fragments, Buffer& work);

}  // namespace inventor_cuda::algorithms
