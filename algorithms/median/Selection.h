#pragma once

#include "algorithms/median/MedianGrid.h"
#include "algorithms/median/Network.h"

/// Three ways to a window's median. Each is an operation for forEach, whose x counts the elements of a row.
namespace inventor_cuda::algorithms {

/// For a window of three layers along y or z. Each layer is sorted once for the three windows that hold it, and two
/// neighbouring windows share the merge of the two layers that they have in common.
template <class Key, int layerCount>
struct LayeredMedian {
  using Layer = std::array<Key, layerCount>;
  static constexpr std::int64_t runLength = 32;

  LayeredMedian(const MedianGrid<Key>& whole, int layerAxis) : grid(whole), axis(layerAxis) {
    for (int sample = 0; sample < layerCount; ++sample) offsets[sample] = grid.offsetOf(sample);
  }

  Dimensions tasks() const {
    Dimensions counts = grid.size;
    counts[axis] = divideRoundingUp(counts[axis], runLength);
    return counts;
  }

  PORTABLE Layer sortedLayer(const Key* first) const {
    Layer layer;
    UNROLL
    for (int sample = 0; sample < layerCount; ++sample) layer[sample] = first[offsets[sample]];
    sortKeys<layerCount>(layer.data());
    return layer;
  }

  static PORTABLE Key medianOf(const Key* pair, const Layer& third) {
    return keyOfRank<3 * layerCount / 2, layerCount>(pair, third.data());
  }

  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    const std::int64_t start = (axis == 1 ? y : z) * runLength;
    (axis == 1 ? y : z) = start;
    const int count = static_cast<int>(lesserOf(grid.size[axis] - start, std::int64_t{runLength}));
    const std::int64_t keyStep = grid.keyStride[axis];
    const std::int64_t resultStep = grid.size[0] * (axis == 2 ? grid.size[1] : 1);
    const Key* next = grid.windowAt(x, y, z) + 2 * keyStep;
    std::int64_t to = grid.resultAt(x, y, z);
    Layer first = sortedLayer(next - 2 * keyStep);
    Layer second = sortedLayer(next - keyStep);
    for (int done = 0; done < count; done += 2, next += 2 * keyStep, to += 2 * resultStep) {
      const bool hasTwo = done + 1 < count;
      const Layer third = sortedLayer(next);
      const Layer fourth = sortedLayer(hasTwo ? next + keyStep : next);
      std::array<Key, 2 * layerCount> pair;
      UNROLL
      for (int sample = 0; sample < layerCount; ++sample) {
        pair[sample] = second[sample];
        pair[layerCount + sample] = third[sample];
      }
      mergeKeys<layerCount, layerCount>(pair.data());
      grid.result.store(to, medianOf(pair.data(), first));
      if (hasTwo) grid.result.store(to + resultStep, medianOf(pair.data(), fourth));
      first = third;
      second = fourth;
    }
  }

  MedianGrid<Key> grid;
  int axis;
  std::array<std::int64_t, layerCount> offsets{};
};

/// For a window of any shape with at most `capacity` samples. Extreme keys fill it up so that the median is the middle
/// one.
template <class Key, int capacity>
struct SmallMedian {
  explicit SmallMedian(const MedianGrid<Key>& whole)
      : grid(whole), count(static_cast<int>(whole.windowCount())), endOfLows(count + capacity / 2 - count / 2) {
    for (int sample = 0; sample < count; ++sample) offsets[sample] = grid.offsetOf(sample);
  }

  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    using Limits = std::numeric_limits<Key>;
    const Key* const first = grid.windowAt(x, y, z);
    std::array<Key, capacity> keys;
    UNROLL
    for (int sample = 0; sample < capacity; ++sample)
      keys[sample] = sample < count ? first[offsets[sample]] : sample < endOfLows ? Limits::min() : Limits::max();
    sortKeys<capacity>(keys.data());
    grid.result.store(grid.resultAt(x, y, z), keys[capacity / 2]);
  }

  MedianGrid<Key> grid;
  int count;
  int endOfLows;
  std::array<std::int64_t, capacity> offsets{};
};

/// For any window, and with no storage: it narrows a range of keys around the median. Each pass counts the keys up to a
/// pivot, and moves an end of the range to the nearest key on the median's side.
template <class Key>
struct WideMedian {
  using Limits = std::numeric_limits<Key>;

  template <class Visit>
  PORTABLE void forEachKey(const Key* first, const Visit& visit) const {
    const auto width = static_cast<int>(grid.window[0]);
    const auto step = static_cast<int>(grid.keyStride[0]);
    for (std::int64_t z = 0; z < grid.window[2]; ++z) {
      for (std::int64_t y = 0; y < grid.window[1]; ++y) {
        const Key* const row = first + y * grid.keyStride[1] + z * grid.keyStride[2];
        for (int x = 0; x < width; ++x) visit(row[x * step]);
      }
    }
  }

  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    const Key* const first = grid.windowAt(x, y, z);
    const auto rank = static_cast<int>(grid.windowCount() / 2);
    Key low = Limits::max();
    Key high = Limits::min();
    forEachKey(first, [&](Key key) {
      low = lesserOf(low, key);
      high = greaterOf(high, key);
    });
    while (low < high) {
      const Key pivot = (low & high) + ((low ^ high) >> 1);
      int atOrBelow = 0;
      Key greatestBelow = low;
      Key leastAbove = high;
      forEachKey(first, [&](Key key) {
        // A mask, since a branch here could not be predicted.
        const Key below = -static_cast<Key>(key <= pivot);
        atOrBelow -= static_cast<int>(below);
        greatestBelow = greaterOf<Key>(greatestBelow, (key & below) | (low & ~below));
        leastAbove = lesserOf<Key>(leastAbove, (key & ~below) | (high & below));
      });
      const Key nearest = atOrBelow > rank ? greatestBelow : leastAbove;
      if (atOrBelow >= rank) high = nearest;
      if (atOrBelow <= rank + 1) low = nearest;
    }
    grid.result.store(grid.resultAt(x, y, z), low);
  }

  MedianGrid<Key> grid;
};

}  // namespace inventor_cuda::algorithms
