#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "algorithms/core/Portable.h"

namespace inventor_cuda::algorithms {

/// The comparisons of Batcher's odd-even networks, on `count` keys that stand at `first` among a power of two of
/// places. The places before and after them count as infinitely low and high.
struct Network {
  static constexpr Network sorting(int count) {
    Network network{count};
    network.sort(0, static_cast<int>(std::bit_ceil<unsigned>(count)));
    return network;
  }

  static constexpr Network merging(int firstCount, int secondCount) {
    const auto half = static_cast<int>(std::bit_ceil<unsigned>(greaterOf(firstCount, secondCount)));
    Network network{firstCount + secondCount, half - firstCount};
    network.merge(0, 2 * half, 1);
    return network;
  }

  constexpr void sort(int start, int length) {
    if (length == 1) return;
    sort(start, length / 2);
    if (start + length / 2 >= count) return;
    sort(start + length / 2, length / 2);
    merge(start, length, 1);
  }

  /// Merges two sorted halves.
  constexpr void merge(int start, int length, int step) {
    if (2 * step >= length) return order(start, start + step);
    merge(start, length, 2 * step);
    merge(start + step, length, 2 * step);
    for (int low = start + step; low + step < start + length; low += 2 * step) order(low, low + step);
  }

  constexpr void order(int low, int high) {
    if (low < first || high >= first + count) return;
    lows[size] = static_cast<std::uint8_t>(low - first);
    highs[size++] = static_cast<std::uint8_t>(high - first);
  }

  int count;
  int first = 0;
  int size = 0;
  /// Sorting 128 keys takes 1471 comparisons.
  std::array<std::uint8_t, 1471> lows{};
  std::array<std::uint8_t, 1471> highs{};
};

template <int firstCount, int secondCount>
inline constexpr Network networkFor =
    secondCount == 0 ? Network::sorting(firstCount) : Network::merging(firstCount, secondCount);

template <class Key>
PORTABLE bool orderKeys(Key& low, Key& high) {
  const Key least = lesserOf(low, high);
  high = greaterOf(low, high);
  low = least;
  return true;
}

template <int index>
inline constexpr int constantIndex = index;

/// All indices are constants, so the keys stay in registers, and the compiler drops what no wanted output depends on.
/// One flat list compiles much sooner than nested calls do.
template <int firstCount, int secondCount, class Key, std::size_t... step>
PORTABLE void runNetwork([[maybe_unused]] Key* keys, std::index_sequence<step...> /*steps*/) {
  [[maybe_unused]] const std::array<bool, sizeof...(step)> done{
      orderKeys(keys[constantIndex<networkFor<firstCount, secondCount>.lows[step]>],
                keys[constantIndex<networkFor<firstCount, secondCount>.highs[step]>])...};
}

/// `keys` is two sorted runs.
template <int firstCount, int secondCount, class Key>
PORTABLE void mergeKeys(Key* keys) {
  runNetwork<firstCount, secondCount>(keys, std::make_index_sequence<networkFor<firstCount, secondCount>.size>());
}

template <int count, class Key>
PORTABLE void sortKeys(Key* keys) {
  runNetwork<count, 0>(keys, std::make_index_sequence<networkFor<count, 0>.size>());
}

/// The key of this rank among two sorted runs. For each way to take rank + 1 keys from their starts, find the greatest
/// key taken; the answer is the least of those. The second run is the shorter, and has at most `rank` keys.
template <int rank, int secondCount, class Key>
PORTABLE Key keyOfRank(const Key* first, const Key* second) {
  Key least = first[rank];
  UNROLL
  for (int taken = 1; taken <= secondCount; ++taken)
    least = lesserOf(least, greaterOf(first[rank - taken], second[taken - 1]));
  return least;
}

}  // namespace inventor_cuda::algorithms
