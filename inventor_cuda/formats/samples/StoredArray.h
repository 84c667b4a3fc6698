#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "inventor_cuda/formats/Source.h"

namespace inventor_cuda {

/// A kind of number as a file holds it.
struct StoredType {
  enum Kind { UNSIGNED, SIGNED, REAL, COMPLEX, COMPLEX_SIGNED };

  static StoredType of(ElementType type, bool isBigEndian = false);

  /// The narrowest of our types that holds the values, if there is one. 64-bit integers get DOUBLE.
  std::optional<ElementType> widened() const;

  /// A header gives a number of an unsigned type as a negative one if the type was declared as signed.
  double asUnsigned(double number) const {
    return kind == UNSIGNED && number < 0 && std::isfinite(number) ? number + std::ldexp(1, 8 * static_cast<int>(bytes))
                                                                   : number;
  }

  bool operator==(const StoredType&) const = default;

  Kind kind = UNSIGNED;
  std::size_t bytes = 1;  ///< Of both parts, if it is complex.
  bool isBigEndian = false;
};

/// `array` has the widened type, and starts with its elements as they were stored. This decodes them in place.
void decodeElements(const ArrayView& array, const StoredType& stored, FileFacts& facts);

struct StoredAxis {
  /// CHANNEL is an axis of which the options pick one place.
  enum Role { X, Y, Z, COMPONENT, FRAME, CHANNEL };

  Role role = X;
  std::int64_t length = 1;
  bool holdsChannels = false;
};

/// Numbers that lie in a file without gaps, with their axes in any order. Most formats are a header and one of these.
struct StoredArray {
  /// Of one frame. These three throw if a size is negative or overflows, or if the type is not supported.
  Layout layout() const;
  std::int64_t frameCount() const;
  /// Of all frames, as stored.
  std::size_t byteCount() const;

  /// Counts the channels if an axis holds them, and gives that the role CHANNEL if the options pick one.
  void chooseChannel(Reading& reading);

  StoredType type;
  /// The fastest first. Several FRAME axes count on as one, the fastest first too.
  std::vector<StoredAxis> axes;
  Matrix matrix = identityMatrix;
  Description description{};
  /// If so, bytes after it get a notice.
  bool endsFile = true;
};

/// The frame and the channel that are wanted. Only reading them calls `openData`, and finishes what that gives.
/// Without it, the samples come next in `reading.input`.
Source sourceOf(Reading& reading, StoredArray stored, std::function<std::shared_ptr<Input>()> openData = {});

/// Sets one column of a matrix to `step` along its own world axis. A step of 0, or one that is not finite, counts as 1.
void setSpacing(Matrix& matrix, int axis, double step);

/// Whether its numbers are finite, and it flattens nothing.
bool isUsable(const Matrix& matrix);

}  // namespace inventor_cuda
