#pragma once

#include <vector>

#include "algorithms/color/Colorize.h"
#include "algorithms/isosurface/Numbering.h"

namespace inventor_cuda::algorithms {

/// A closed surface around each label, as one indexed mesh. Two labels that touch each have their own vertices there,
/// in the same places.
///
/// A cell has the triangles of marching cubes for each label among its corners, so the cost does not grow with their
/// number. Each vertex then slides along its edge to where the smoothed masks of the two sides are equal. So the
/// surface has no steps, and still encloses exactly its own samples.
class LabelSurfaces : public NumberedSurface {
 public:
  /// These work like those of a capped Isosurface.
  void count(Stream stream, const ConstArrayView& labels, const Dimensions& origin = {});
  void list(Stream stream);
  std::size_t listBytes() const;

  void writePositions(Stream stream, Float3* positions) const;
  void writeNormals(Stream stream, Float3* normals) const;
  void writeIndices(Stream stream, std::uint32_t* indices) const;
  void writeColors(Stream stream, const Colors& colors, Rgba* written) const;
  /// In the volume's type.
  void writeLabels(Stream stream, void* labels) const;

  /// For a range of vertices, the linear index of each one's inside sample in a volume of the size `whole`. Waits for
  /// the device.
  std::vector<std::int64_t> samplesOf(Stream stream, std::int64_t first, std::int64_t count,
                                      const Dimensions& whole) const;

 private:
  void shape(Stream stream, bool writesNormals, Float3* written) const;

  Buffer edges_;
  Buffer vertices_;
};

}  // namespace inventor_cuda::algorithms
