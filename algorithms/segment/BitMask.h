#pragma once

#include <optional>

#include "algorithms/core/Words.h"
#include "interop/ArrayView.h"
#include "interop/Buffer.h"

namespace inventor_cuda::algorithms {

/// A bit for each sample. Each row ends in a clear bit and each slice in a clear row, and clear slices lie before and
/// after the grid, so a neighbour is at a fixed offset and needs no check. A place is a bit's index from the first
/// sample's bit.
struct BitGrid {
  explicit BitGrid(const Dimensions& samples = {})
      : size(samples), pitch(size[0] / 32 + 1), slicePitch(pitch * (size[1] + 1)) {}

  PORTABLE std::int64_t wordAt(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return z * slicePitch + y * pitch + (x >> 5);
  }
  PORTABLE std::int64_t sampleAt(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return (z * size[1] + y) * size[0] + x;
  }
  /// The bits of a row's word that stand for samples.
  PORTABLE std::uint32_t validBits(std::int64_t word) const {
    const std::int64_t left = size[0] - 32 * word;
    return left >= 32 ? ~0U : (1U << left) - 1;
  }

  std::int64_t wordCount() const { return slicePitch * size[2]; }
  std::int64_t margin() const { return slicePitch + pitch + 1; }
  std::size_t byteCount() const { return sizeof(std::uint32_t) * (wordCount() + 2 * margin()); }
  /// The words that have samples, by x, y and z.
  Dimensions usedWords() const { return {divideRoundingUp<std::int64_t>(size[0], 32), size[1], size[2]}; }

  Dimensions size;
  std::int64_t pitch;
  std::int64_t slicePitch;
  std::uint32_t* words = nullptr;
};

class BitMask {
 public:
  /// Sets the size and clears all bits.
  void reset(Stream stream, const Dimensions& size);
  /// Sets the bits of the samples that are neither 0 nor NaN. The array has one component.
  void pack(Stream stream, const ConstArrayView& array);
  /// After packing an array of bytes: the common value of all nonzero samples, if they are equal. Waits for the device.
  std::optional<std::uint8_t> onlyValue(Stream stream) const;

  /// Inverts the samples' bits, and clears the padding between rows and between slices.
  void invert(Stream stream);
  /// Writes `value` for set bits and 0 for clear ones, for as many slices as the result has.
  void unpack(Stream stream, const ArrayView& result, std::uint8_t value = 1, std::int64_t firstSlice = 0) const;

  const BitGrid& grid() const { return grid_; }

 private:
  std::uint32_t* seenBits() const { return grid_.words + grid_.wordCount() + grid_.margin(); }

  Buffer memory_;
  BitGrid grid_;
};

/// Four elements in one access.
template <class T>
struct alignas(4 * sizeof(T)) Four {
  /// Stores the first `count`, or all, at any address.
  PORTABLE void storeAt(T* to, std::int64_t count) const {
    if (count >= 4 && reinterpret_cast<std::uintptr_t>(to) % sizeof(Four) == 0) {
      *reinterpret_cast<Four*>(to) = *this;
      return;
    }
    UNROLL
    for (int index = 0; index < 4; ++index) {
      if (index < count) to[index] = at[index];
    }
  }

  std::array<T, 4> at;
};

/// A task for each four samples of a row.
inline Dimensions inFours(const Dimensions& size) {
  return {divideRoundingUp<std::int64_t>(size[0], 4), size[1], size[2]};
}

}  // namespace inventor_cuda::algorithms
