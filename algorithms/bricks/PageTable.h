#pragma once

#include "algorithms/core/Words.h"
#include "algorithms/mesh/Vectors.h"

namespace inventor_cuda::algorithms {

/// The bricks of one level.
struct PageLevel {
  Float3 perStride;
  Int3 first;
  Int3 count;
  std::uint32_t firstEntry;
};

/// Takes places among an array's samples to those of one brick in an atlas.
struct Page {
  PORTABLE Float3 inAtlas(Float3 place) const { return place * scale + shift; }

  Float3 scale;
  Float3 shift;
  /// The walls of the brick that was asked for. Those at the array's sides are infinite.
  Float3 low;
  Float3 high;
  int level;
};

/// Tells where the bricks of an array's pyramid lie in an atlas, and notes which ones a picture asks for. A brick has
/// its own samples and an apron of its neighbours', so that it can be read near its walls with no seam.
struct PageTable {
  static constexpr int mostLevels = 40;
  static constexpr std::uint32_t mostAsked = 1 << 18;
  /// An entry has this, and ten bits for each index of its slot, or is 0.
  static constexpr std::uint32_t isThere = 1U << 30;

  /// The coarsest whose samples are no larger than a pixel. `spacing` is that of the full size, in the pixel's unit.
  PORTABLE int levelFor(Float3 spacing, float pixel) const {
    const auto suits = [&](float perStride, float length) { return perStride == 1 || length <= pixel * perStride; };
    int level = 0;
    for (; level + 1 < count; ++level) {
      const Float3 next = levels[level + 1].perStride;
      if (!suits(next.x, spacing.x) || !suits(next.y, spacing.y) || !suits(next.z, spacing.z)) break;
    }
    return clamped(level + lift, finest, count - 1);
  }

  /// Gives a coarser brick if that of the level is missing. The last level is always there.
  PORTABLE Page find(Float3 place, int level, bool asks) const {
    const Float3 half{0.5F, 0.5F, 0.5F};
    const Float3 inBricks = (place + half) * perOwn;
    Page page{};
    for (bool isAsked = true;; isAsked = false, ++level) {
      const PageLevel& grid = levels[level];
      const auto along = [&](float brick, int first, int bricks) {
        return static_cast<int>(clamped(brick - static_cast<float>(first), 0.0F, static_cast<float>(bricks - 1)));
      };
      const Float3 exact = inBricks * grid.perStride;
      const Int3 brick{along(exact.x, grid.first.x, grid.count.x), along(exact.y, grid.first.y, grid.count.y),
                       along(exact.z, grid.first.z, grid.count.z)};
      const Float3 corner = (brick + grid.first).as<float>() * own;
      const std::uint32_t entry = grid.firstEntry + (brick.z * grid.count.y + brick.y) * grid.count.x + brick.x;
      if (isAsked) {
        const auto wall = [](bool isSide, float side, float index, float perStride) {
          return isSide ? side : index / perStride - 0.5F;
        };
        const Float3 end = corner + own;
        page.low = {wall(brick.x == 0, -INFINITY, corner.x, grid.perStride.x),
                    wall(brick.y == 0, -INFINITY, corner.y, grid.perStride.y),
                    wall(brick.z == 0, -INFINITY, corner.z, grid.perStride.z)};
        page.high = {wall(brick.x + 1 == grid.count.x, INFINITY, end.x, grid.perStride.x),
                     wall(brick.y + 1 == grid.count.y, INFINITY, end.y, grid.perStride.y),
                     wall(brick.z + 1 == grid.count.z, INFINITY, end.z, grid.perStride.z)};
        if (asks) ask(entry);
      }
      const std::uint32_t slot = entries[entry];
      if (slot == 0 && level + 1 < count) continue;
      const Float3 origin =
          Vector3<std::uint32_t>{slot & 1023, slot >> 10 & 1023, slot >> 20 & 1023}.as<float>() * side;
      page.level = level;
      page.scale = grid.perStride;
      page.shift = origin + (side - own) * 0.5F - corner + grid.perStride * 0.5F - half;
      return page;
    }
  }

  PORTABLE void ask(std::uint32_t entry) const {
    const std::uint32_t seen = peek(stamps[entry]);
    if (seen == stamp || replaceIfEqual(stamps[entry], seen, stamp) != seen) return;
    if (const std::uint32_t place = addAtomically(asked[0], 1); place < mostAsked) asked[1 + place] = entry;
  }

  std::array<PageLevel, mostLevels> levels;
  int count;
  int finest;  ///< The first that can be computed.
  int lift;    ///< So many levels coarser than the view needs, since no more fits.
  Float3 side;
  Float3 own;  ///< The side without the apron.
  Float3 perOwn;
  const std::uint32_t* entries;
  std::uint32_t* stamps;  ///< Of the last picture that asked for each entry.
  std::uint32_t stamp;
  std::uint32_t* asked;  ///< Their count, and then the entries.
};

}  // namespace inventor_cuda::algorithms
