#pragma once

#include "algorithms/color/Colorize.h"
#include "algorithms/isosurface/Isosurface.h"

namespace inventor_cuda::algorithms {

/// A closed surface around each label, as one indexed mesh. Two labels that touch each have their own vertices there,
/// in the same places.
///
/// A cell has the triangles of marching cubes for each label among its corners, so the cost does not grow with their
/// number. Each vertex then slides along its edge to where the smoothed masks of the two sides are equal. So the
/// surface has no steps, and still encloses exactly its own samples.
class LabelSurfaces {
 public:
  /// Waits for the device. The volume has one component, and must last for as long as the mesh is written.
  void extract(Stream stream, const ConstArrayView& labels);

  std::int64_t vertexCount() const { return vertexCount_; }
  std::int64_t triangleCount() const { return triangleCount_; }

  void writePositions(Stream stream, Float3* positions) const;
  void writeNormals(Stream stream, Float3* normals) const;
  void writeIndices(Stream stream, std::uint32_t* indices) const;
  void writeColors(Stream stream, const Colors& colors, Rgba* written) const;
  /// In the volume's type.
  void writeLabels(Stream stream, void* labels) const;

  /// The sample that a vertex has inside, counted through the volume. Waits for the device.
  std::int64_t sampleOf(Stream stream, std::int64_t vertex) const;

 private:
  ConstArrayView labels_;
  std::int64_t vertexCount_ = 0;
  std::int64_t triangleCount_ = 0;

  Buffer cases_;
  Buffer edges_;
  Buffer counts_;
  Buffer scanScratch_;
  Buffer vertices_;
};

}  // namespace inventor_cuda::algorithms
