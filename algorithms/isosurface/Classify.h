#pragma once

#include <cstdint>

#include "algorithms/core/Portable.h"
#include "interop/ArrayView.h"
#include "interop/Stream.h"

namespace inventor_cuda::algorithms {

inline constexpr int samplesPerWord = 32;

/// A volume as rows of words, with a bit for each sample. A capped volume has an extra layer of samples on all sides.
struct Lattice {
  Lattice() = default;
  Lattice(const Dimensions& volume, bool isCapped)
      : samples(volume),
        margin(isCapped ? 1 : 0),
        words{divideRoundingUp<std::int64_t>(volume[0] + 2 * margin, samplesPerWord), volume[1] + 2 * margin,
              volume[2] + 2 * margin} {}

  std::int64_t wordCount() const { return words[0] * words[1] * words[2]; }

  PORTABLE std::int64_t wordAt(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return (z * words[1] + y) * words[0] + x;
  }

  /// 0 outside.
  PORTABLE std::uint32_t bits(const std::uint32_t* mask, std::int64_t x, std::int64_t y, std::int64_t z) const {
    const bool exists = x >= 0 && y >= 0 && z >= 0 && x < words[0] && y < words[1] && z < words[2];
    return exists ? mask[wordAt(x, y, z)] : 0;
  }

  /// The bits of the samples one further along x, and one back.
  PORTABLE std::uint32_t nextBits(const std::uint32_t* mask, std::int64_t x, std::int64_t y, std::int64_t z) const {
    return bits(mask, x, y, z) >> 1 | bits(mask, x + 1, y, z) << 31;
  }
  PORTABLE std::uint32_t previousBits(const std::uint32_t* mask, std::int64_t x, std::int64_t y, std::int64_t z) const {
    return bits(mask, x, y, z) << 1 | bits(mask, x - 1, y, z) >> 31;
  }

  Dimensions samples{};
  int margin = 0;
  Dimensions words{};
};

/// Sets the bits of the samples that reach the level, and of those that are finite. The lattice's margin is finite and
/// below the level. This is the one pass over the volume.
void classify(Stream stream, const ConstArrayView& volume, double level, const Lattice& lattice, std::uint32_t* inside,
              std::uint32_t* finite);

}  // namespace inventor_cuda::algorithms
