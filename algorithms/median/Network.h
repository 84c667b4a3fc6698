#pragma once

#include <array>

#include "algorithms/core/Portable.h"

namespace inventor_cuda::algorithms {

/// Batcher's odd-even networks, on `count` keys that stand at `first` among a power of two of places. The places before
/// and after them count as infinitely low and high. All indices are constants, so the keys stay in registers, and the
/// compiler drops what no wanted output depends on.
template <class Key, int count, int first = 0>
struct Network {
  template <int start, int length>
  static PORTABLE void sort(Key* keys) {
    if constexpr (length > 1) {
      sort<start, length / 2>(keys);
      sort<start + length / 2, length / 2>(keys);
      merge<start, length, 1>(keys);
    }
  }

  /// Of two sorted halves.
  template <int start, int length, int step>
  static PORTABLE void merge(Key* keys) {
    if constexpr (2 * step < length) {
      merge<start, length, 2 * step>(keys);
      merge<start + step, length, 2 * step>(keys);
      orderPairs<start + step, start + length, step>(keys);
    } else {
      order<start, start + step>(keys);
    }
  }

 private:
  template <int low, int end, int step>
  static PORTABLE void orderPairs(Key* keys) {
    if constexpr (low + step < end) {
      order<low, low + step>(keys);
      orderPairs<low + 2 * step, end, step>(keys);
    }
  }

  template <int low, int high>
  static PORTABLE void order([[maybe_unused]] Key* keys) {
    if constexpr (low >= first && high < first + count) {
      const Key least = lesserOf(keys[low - first], keys[high - first]);
      keys[high - first] = greaterOf(keys[low - first], keys[high - first]);
      keys[low - first] = least;
    }
  }
};

template <int count>
inline constexpr int networkPlaces = 2 * networkPlaces<(count + 1) / 2>;
template <>
inline constexpr int networkPlaces<1> = 1;

template <int count, class Key>
PORTABLE void sortKeys(Key* keys) {
  Network<Key, count>::template sort<0, networkPlaces<count>>(keys);
}

/// `keys` is two sorted runs.
template <int firstCount, int secondCount, class Key>
PORTABLE void mergeKeys(Key* keys) {
  constexpr int half = networkPlaces<greaterOf(firstCount, secondCount)>;
  Network<Key, firstCount + secondCount, half - firstCount>::template merge<0, 2 * half, 1>(keys);
}

/// The key of a rank among two sorted runs is the least of the greater ends of all ways to take rank + 1 keys from
/// them. The second is the shorter, and has at most `rank` keys.
template <int rank, int secondCount, class Key>
PORTABLE Key keyOfRank(const Key* first, const Key* second) {
  Key least = first[rank];
  UNROLL
  for (int taken = 1; taken <= secondCount; ++taken)
    least = lesserOf(least, greaterOf(first[rank - taken], second[taken - 1]));
  return least;
}

}  // namespace inventor_cuda::algorithms
