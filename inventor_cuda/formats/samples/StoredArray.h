#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "inventor_cuda/formats/samples/StoredType.h"

namespace inventor_cuda {

struct StoredAxis {
  enum Role { X, Y, Z, COMPONENT, FRAME };

  Role role = X;
  std::int64_t length = 1;
};

/// Numbers that lie in a file without gaps, with their axes in any order. Most formats are a header and one of these.
struct StoredArray {
  /// Of one frame. These three throw if a size is negative or overflows, or if the type is not supported.
  Layout layout() const;
  std::int64_t frameCount() const;
  /// Of all frames, as stored.
  std::size_t byteCount() const;

  StoredType type;
  /// The fastest first. Several FRAME axes count on as one, the fastest first too.
  std::vector<StoredAxis> axes;
  Matrix matrix = identityMatrix;
  /// If so, bytes after it get a notice.
  bool endsFile = true;
};

/// Reads the frame that is wanted, and finishes `source`.
HostArray readSamples(Reading& reading, Input& source, const StoredArray& stored);

/// Sets one column of a matrix to `step` along its own world axis. A step of 0, or one that is not finite, counts as 1.
void setSpacing(Matrix& matrix, int axis, double step);

/// Whether its numbers are finite, and it flattens nothing.
bool isUsable(const Matrix& matrix);

}  // namespace inventor_cuda
