#pragma once

#include <Inventor/SbMatrix.h>
#include <Inventor/SbVec3d.h>
#include <inventor_cuda/SoCudaNode.h>

#include <vector>

namespace viewer {

/// An even selection of an array's samples, small enough to study on the host.
class Selection {
 public:
  /// With `keepsNeighbours`, it has fewer rows, and all the samples of each.
  explicit Selection(SoCudaNode& array, bool keepsNeighbours = false);
  explicit Selection(SoCudaNode::HostCopy& array);

  int components() const { return layout_.components; }
  std::int64_t count() const { return layout_.sampleCount(); }
  std::int64_t rowLength() const { return layout_.dimensions[0]; }

  /// A complex value counts by its magnitude.
  double valueOf(std::int64_t sample, int component = 0) const;

  /// The samples as x, y and z.
  std::vector<SbVec3d> vectors() const;

  /// By the array's matrix.
  SbVec3d placeOf(std::int64_t sample) const;

 private:
  void take(SoCudaNode& array, bool keepsNeighbours);

  inventor_cuda::Layout layout_;
  std::vector<double> numbers_;
};

}  // namespace viewer
