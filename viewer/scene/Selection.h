#pragma once

#include <Inventor/SbMatrix.h>
#include <Inventor/SbVec3f.h>
#include <inventor_cuda/SoCudaNode.h>

#include <vector>

namespace viewer {

/// An even selection of an array's samples, small enough to study on the host.
class Selection {
 public:
  explicit Selection(SoCudaNode& array);

  std::int64_t count() const { return layout_.sampleCount(); }
  std::int64_t rowLength() const { return layout_.dimensions[0]; }

  /// A complex value counts by its magnitude.
  float valueOf(std::int64_t sample, int component = 0) const;

  /// By the array's matrix.
  SbVec3f placeOf(std::int64_t sample) const;

 private:
  inventor_cuda::Layout layout_;
  std::vector<float> numbers_;
};

}  // namespace viewer
