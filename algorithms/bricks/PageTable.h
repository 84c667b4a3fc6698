#pragma once

#include "algorithms/core/Words.h"
#include "algorithms/mesh/Vectors.h"

namespace inventor_cuda::algorithms {

/// The bricks of one level.
struct alignas(16) PageLevel {
  Float3 perStride;
  std::uint32_t firstEntry;
  Int3 first;
  Int3 count;
  Float3 extent;  ///< The size of a brick without its apron, in full-resolution samples.
};

/// Maps positions in an array to positions in the atlas, for one brick.
struct Page {
  PORTABLE Float3 inAtlas(Float3 place) const { return place * scale + shift; }

  Float3 scale;
  Float3 shift;
};

/// Tells where the bricks of an array's pyramid lie in an atlas, and notes which ones a picture asks for. A brick has
/// its own samples and an apron of its neighbours', so that it can be read near its walls with no seam.
struct alignas(16) PageTable {
  static constexpr int mostLevels = 40;
  static constexpr std::uint32_t mostAsked = 1 << 18;
  /// An entry holds this flag and ten bits for each index of its atlas slot. The entry of a missing brick is 0.
  static constexpr std::uint32_t isThere = 1U << 30;

  /// The coarsest level whose samples are no larger than a pixel. `spacing` is that of level 0, in the unit of `pixel`.
  PORTABLE int levelFor(Float3 spacing, float pixel) const {
    const auto suits = [&](float perStride, float length) { return perStride == 1 || length <= pixel * perStride; };
    int level = 0;
    for (; level + 1 < count; ++level) {
      const Float3 next = levels[level + 1].perStride;
      if (!suits(next.x, spacing.x) || !suits(next.y, spacing.y) || !suits(next.z, spacing.z)) break;
    }
    return clamped(level + lodBias, finest, count - 1);
  }

  /// The brick that holds `place`, counted from the level's first brick.
  PORTABLE Int3 brickAt(Float3 place, const PageLevel& grid) const {
    const auto along = [](float brick, int first, int bricks) {
      return clamped(static_cast<int>(clamped(brick, 0.0F, 0x1p30F)) - first, 0, bricks - 1);
    };
    const Float3 exact = (place + Float3{0.5F, 0.5F, 0.5F}) * perOwn * grid.perStride;
    return {along(exact.x, grid.first.x, grid.count.x), along(exact.y, grid.first.y, grid.count.y),
            along(exact.z, grid.first.z, grid.count.z)};
  }

  static PORTABLE std::uint32_t entryOf(Int3 brick, const PageLevel& grid) {
    return grid.firstEntry + (brick.z * grid.count.y + brick.y) * grid.count.x + brick.x;
  }

  PORTABLE Page pageOf(Int3 brick, const PageLevel& grid, std::uint32_t slot) const {
    const Float3 origin = Vector3<std::uint32_t>{slot & 1023, slot >> 10 & 1023, slot >> 20 & 1023}.as<float>() * side;
    const Float3 corner = (brick + grid.first).as<float>() * own;
    return {grid.perStride, origin - corner + (side - own + grid.perStride - Float3{1, 1, 1}) * 0.5F};
  }

  /// Falls back to a coarser level if the brick is missing. The coarsest level is always present.
  PORTABLE Page find(Float3 place, int level, bool asks) const {
    for (;; asks = false, ++level) {
      const Int3 brick = brickAt(place, levels[level]);
      const std::uint32_t entry = entryOf(brick, levels[level]);
      if (asks) ask(entry);
      if (entries[entry] != 0 || level + 1 == count) return pageOf(brick, levels[level], entries[entry]);
    }
  }

  PORTABLE void ask(std::uint32_t entry) const {
    const std::uint32_t seen = peek(stamps[entry]);
    if (seen == stamp || replaceIfEqual(stamps[entry], seen, stamp) != seen) return;
    if (const std::uint32_t place = addAtomically(asked[0], 1); place < mostAsked) asked[1 + place] = entry;
  }

  std::array<PageLevel, mostLevels> levels;
  int count;
  int finest;   ///< The finest level that can be computed.
  int lodBias;  ///< How many levels coarser than the view needs to go, because finer bricks do not fit.
  std::uint32_t stamp;
  Float3 side;
  Float3 own;  ///< The side without the apron.
  Float3 perOwn;
  const std::uint32_t* entries;
  std::uint32_t* stamps;  ///< For each entry, the stamp of the last picture that asked for it.
  std::uint32_t* asked;   ///< The number of requested entries, followed by their indices.
};

}  // namespace inventor_cuda::algorithms
