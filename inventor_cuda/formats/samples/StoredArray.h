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

  /// A header that declares unsigned data as signed gives large values as negative numbers. This converts them back.
  double asUnsigned(double number) const {
    return kind == UNSIGNED && number < 0 && std::isfinite(number) ? number + std::ldexp(1, 8 * static_cast<int>(bytes))
                                                                   : number;
  }

  bool operator==(const StoredType&) const = default;

  Kind kind = UNSIGNED;
  std::size_t bytes = 1;  ///< For a complex number, the size of both parts together.
  bool isBigEndian = false;
};

/// `array` has the widened type, and starts with its elements as they were stored. This decodes them in place.
void decodeElements(const ArrayView& array, const StoredType& stored, FileFacts& facts);

struct StoredAxis {
  /// CHANNEL is an axis along which the options pick one index.
  enum Role { X, Y, Z, COMPONENT, FRAME, CHANNEL };

  Role role = X;
  std::int64_t length = 1;
  bool holdsChannels = false;
};

/// Numbers that lie in a file without gaps, with their axes in any order. Most formats are a header and one of these.
struct StoredArray {
  /// The layout of one frame. These three throw if a size is negative or overflows, or if the type is not supported.
  Layout layout() const;
  std::int64_t frameCount() const;
  /// Of all frames, as stored.
  std::size_t byteCount() const;

  /// Records the count of channels if an axis holds them. If the options pick a channel, that axis gets the role
  /// CHANNEL.
  void chooseChannel(Reading& reading);

  StoredType type;
  /// The fastest first. Several FRAME axes combine into one frame number, also the fastest first.
  std::vector<StoredAxis> axes;
  Matrix matrix = identityMatrix;
  Description description{};
  /// Whether the array should end the file. If so, bytes after it get a notice.
  bool endsFile = true;
};

/// A source for the wanted frame and channel. `openData` is called only when samples are needed, and its input is read
/// to the end. Without `openData`, the samples come next in `reading.input`.
Source sourceOf(Reading& reading, StoredArray stored, std::function<std::shared_ptr<Input>()> openData = {});

/// Sets one column of a matrix to `step` along its own world axis. A step of 0, or one that is not finite, counts as 1.
void setSpacing(Matrix& matrix, int axis, double step);

/// Whether the matrix is finite and not singular.
bool isUsable(const Matrix& matrix);

}  // namespace inventor_cuda
