#pragma once

#include <cstring>

#include "algorithms/core/Elements.h"

/// Signed integers that sort as the elements do. They spare the selection an instantiation for each type, and give NaN
/// a place.
namespace inventor_cuda::algorithms {

template <class T>
using KeyOf = std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>;

template <class To, class From>
PORTABLE To withSameBits(From from) {
  To to;
  memcpy(&to, &from, sizeof(to));
  return to;
}

/// Flips the bits of a negative floating-point number, so that the bits sort as integers. It is its own inverse.
template <class Key>
PORTABLE Key inOrder(Key bits) {
  return bits < 0 ? bits ^ std::numeric_limits<Key>::max() : bits;
}

template <class T>
PORTABLE KeyOf<T> toKey(T element) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::isnan(element) ? std::numeric_limits<KeyOf<T>>::max() : inOrder(withSameBits<KeyOf<T>>(element));
  } else if constexpr (std::is_same_v<T, std::uint32_t>) {
    return static_cast<std::int32_t>(element ^ 0x80000000U);
  } else {
    return element;
  }
}

struct KeyWriter {
  PORTABLE void store(std::int64_t index, std::int64_t key) const {
    static_cast<std::int64_t*>(data)[index] = inOrder(key);
  }

  PORTABLE void store(std::int64_t index, std::int32_t key) const {
    if (type <= ElementType::INT8) {
      static_cast<std::uint8_t*>(data)[index] = static_cast<std::uint8_t>(key);
    } else if (type <= ElementType::INT16) {
      static_cast<std::uint16_t*>(data)[index] = static_cast<std::uint16_t>(key);
    } else {
      static_cast<std::int32_t*>(data)[index] = type == ElementType::FLOAT    ? inOrder(key)
                                                : type == ElementType::UINT32 ? key ^ INT32_MIN
                                                                              : key;
    }
  }

  void* data;
  ElementType type;
};

/// The keys are padded by the boundary, so that a window starts at its result's own indices.
template <class Key>
struct MedianGrid {
  PORTABLE const Key* windowAt(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return keys + x + y * keyStride[1] + z * keyStride[2];
  }
  PORTABLE std::int64_t resultAt(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return (z * size[1] + y) * size[0] + x;
  }
  PORTABLE std::int64_t windowCount() const { return window[0] * window[1] * window[2]; }

  /// The offset in `keys` of the window's sample with this number, x fastest.
  std::int64_t offsetOf(std::int64_t sample) const {
    return sample % window[0] * keyStride[0] + sample / window[0] % window[1] * keyStride[1] +
           sample / window[0] / window[1] * keyStride[2];
  }

  const Key* keys;
  KeyWriter result;
  Dimensions size;  ///< Of the result, with x in elements.
  Dimensions keyStride;
  Dimensions window;
};

}  // namespace inventor_cuda::algorithms
