#pragma once

#include <cstdint>

#include "algorithms/median/MedianGrid.h"
#include "algorithms/median/Network.h"
#include "interop/Stream.h"

namespace inventor_cuda::algorithms {

/// A box of samples or of results, counted from a tile's first. It is a type, since nvcc cannot launch a kernel whose
/// template has a struct for an argument.
template <int width, int height, int depth, int x = 0, int y = 0, int z = 0>
struct Brick {
  static constexpr int count = width * height * depth;
  static constexpr int longestAxis = depth >= greaterOf(width, height) ? 2 : height >= width ? 1 : 0;

  static constexpr int size(int axis) { return axis == 0 ? width : axis == 1 ? height : depth; }
  static constexpr int start(int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  /// The index along `axis` of the place with this number, x fastest.
  static constexpr int indexOf(int place, int axis) {
    return start(axis) + (axis == 0 ? place % width : axis == 1 ? place / width % height : place / width / height);
  }

  template <int axis, int first, int length>
  using Along = Brick<axis == 0 ? length : width, axis == 1 ? length : height, axis == 2 ? length : depth,
                      axis == 0 ? first : x, axis == 1 ? first : y, axis == 2 ? first : z>;

  /// The samples that the windows of all these results hold.
  template <class Window>
  using Shared = Brick<Window::size(0) - width + 1, Window::size(1) - height + 1, Window::size(2) - depth + 1,
                       x + width - 1, y + height - 1, z + depth - 1>;
};

/// The medians of a tile of results at once. It sorts the samples that all their windows hold, halves the tile, merges
/// in what each half's windows hold besides, and so on. Keys that can no longer be the median are dropped on the way.
template <class Key, class Window, class Tile>
class TiledMedian {
 public:
  explicit TiledMedian(const MedianGrid<Key>& grid) : grid_(grid), components_(static_cast<int>(grid.keyStride[0])) {}

  bool fits() const {
    return grid_.window == Dimensions{Window::size(0), Window::size(1), Window::size(2)} &&
           grid_.size[0] / components_ >= Tile::size(0) && grid_.size[1] >= Tile::size(1) &&
           grid_.size[2] >= Tile::size(2);
  }

  Dimensions tasks() const {
    return {divideRoundingUp<std::int64_t>(grid_.size[0] / components_, Tile::size(0)) * components_,
            divideRoundingUp<std::int64_t>(grid_.size[1], Tile::size(1)),
            divideRoundingUp<std::int64_t>(grid_.size[2], Tile::size(2))};
  }

  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    const std::int64_t component = components_ == 1 ? 0 : x % components_;
    // The last tile moves back over its neighbour, and writes some results again.
    x = lesserOf((x - component) * Tile::size(0), grid_.size[0] - std::int64_t{Tile::size(0)} * components_) +
        component;
    y = lesserOf(y * Tile::size(1), grid_.size[1] - Tile::size(1));
    z = lesserOf(z * Tile::size(2), grid_.size[2] - Tile::size(2));
    const Key* const first = grid_.windowAt(x, y, z);
    std::array<Key, Tile::count> medians;
    narrow<Tile>(first, candidatesAmong<SharedBy<Tile>::count, 0>(sorted<SharedBy<Tile>>(first)), medians.data());
    UNROLL
    for (int place = 0; place < Tile::count; ++place) {
      grid_.result.store(grid_.resultAt(x + std::int64_t{Tile::indexOf(place, 0)} * components_,
                                        y + Tile::indexOf(place, 1), z + Tile::indexOf(place, 2)),
                         medians[place]);
    }
  }

 private:
  static constexpr int total = Window::count;
  static constexpr int rank = total / 2;

  template <class Results>
  using SharedBy = typename Results::template Shared<Window>;

  /// Of `seen` sorted samples, the first that may be the median, and how many may.
  static constexpr int firstCandidate(int seen) { return greaterOf(rank - (total - seen), 0); }
  static constexpr int candidateCount(int seen) { return lesserOf(seen, rank + 1) - firstCandidate(seen); }

  template <int seen, int dropped, std::size_t count>
  static PORTABLE std::array<Key, candidateCount(seen)> candidatesAmong(const std::array<Key, count>& keys) {
    constexpr int skipped = firstCandidate(seen) - dropped;
    constexpr int kept = candidateCount(seen);
    std::array<Key, kept> candidates;
    UNROLL
    for (int index = 0; index < kept; ++index) candidates[index] = keys[skipped + index];
    return candidates;
  }

  template <class Samples>
  PORTABLE std::array<Key, Samples::count> sorted(const Key* first) const {
    std::array<Key, Samples::count> keys;
    UNROLL
    for (int place = 0; place < Samples::count; ++place) {
      const Key* const row =
          first + Samples::indexOf(place, 1) * grid_.keyStride[1] + Samples::indexOf(place, 2) * grid_.keyStride[2];
      keys[place] = row[std::int64_t{Samples::indexOf(place, 0)} * components_];
    }
    sortKeys<Samples::count>(keys.data());
    return keys;
  }

  template <class Results, std::size_t count>
  PORTABLE void narrow(const Key* first, const std::array<Key, count>& candidates, Key* medians) const {
    using Shared = SharedBy<Results>;
    constexpr int axis = Results::longestAxis;
    constexpr int half = Results::size(axis) / 2;
    extend<typename Results::template Along<axis, Results::start(axis), half>,
           typename Shared::template Along<axis, Shared::start(axis) - half, half>>(first, candidates, medians);
    extend<typename Results::template Along<axis, Results::start(axis) + half, half>,
           typename Shared::template Along<axis, Shared::start(axis) + Shared::size(axis), half>>(first, candidates,
                                                                                                  medians);
  }

  template <class Results, class Added, std::size_t count>
  PORTABLE void extend(const Key* first, const std::array<Key, count>& candidates, Key* medians) const {
    constexpr int more = Added::count;
    constexpr int seen = SharedBy<Results>::count;
    constexpr int dropped = firstCandidate(seen - more);
    const std::array<Key, more> strip = sorted<Added>(first);
    if constexpr (Results::count == 1) {
      constexpr int index = (Results::start(2) * Tile::size(1) + Results::start(1)) * Tile::size(0) + Results::start(0);
      medians[index] = keyOfRank<rank - dropped, more>(candidates.data(), strip.data());
    } else {
      std::array<Key, count + more> keys;
      UNROLL
      for (std::size_t index = 0; index < count + more; ++index)
        keys[index] = index < count ? candidates[index] : strip[index - count];
      mergeKeys<count, more>(keys.data());
      narrow<Results>(first, candidatesAmong<seen, dropped>(keys), medians);
    }
  }

  MedianGrid<Key> grid_;
  int components_;
};

/// For the usual squares and cubes, whose neighbouring windows share most of their sorting. Returns false for others.
bool selectInTiles(Stream stream, const MedianGrid<std::int32_t>& grid);

}  // namespace inventor_cuda::algorithms
