#pragma once

#include <cstddef>
#include <optional>

#include "inventor_cuda/formats/Source.h"

namespace inventor_cuda {

/// A kind of number as a file holds it.
struct StoredType {
  enum Kind { UNSIGNED, SIGNED, REAL, COMPLEX, COMPLEX_SIGNED };

  static StoredType of(ElementType type, bool isBigEndian = false);

  /// The narrowest of our types that holds the values, if there is one. 64-bit integers get DOUBLE.
  std::optional<ElementType> widened() const;

  bool operator==(const StoredType&) const = default;

  Kind kind = UNSIGNED;
  std::size_t bytes = 1;  ///< Of both parts, if it is complex.
  bool isBigEndian = false;
};

/// `array` has the widened type, and starts with its elements as they were stored. This decodes them in place.
void decodeElements(const ArrayView& array, const StoredType& stored, FileFacts& facts);

}  // namespace inventor_cuda
