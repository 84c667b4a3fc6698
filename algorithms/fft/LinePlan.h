#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "algorithms/fft/LinePass.h"

namespace inventor_cuda::algorithms {

/// How a GPU's block transforms its pairs of lines.
struct LinePlan {
  /// The number of complex values that each thread holds.
  int values() const;
  /// For each stage but the last, the slots that are left free after each of its DFTs, so that a warp writes to
  /// different banks.
  std::vector<int> gaps(bool isReversed) const;
  /// The slots of shared memory that one pair needs.
  int slots() const;
  std::size_t sharedBytes() const { return static_cast<std::size_t>(slots()) * lines * valueBytes; }
  int registers() const;

  int size = 0;  ///< The FFT's length. It is about twice the lines' length if that has a large prime factor.
  std::vector<int> radices;
  int threads = 0;  ///< For one pair.
  int lines = 0;    ///< The pairs in a block.
  int valueBytes = 0;
  bool isAlongRows = false;
  bool isInverse = false;
  double instructions = 0;  ///< An estimate, for one DFT of a pair.
  int residentBlocks = 0;   ///< On a multiprocessor.
};

/// Nothing if a pair does not fit a block that has this much shared memory.
std::optional<LinePlan> planLines(const LineKind& kind, bool isDouble, std::size_t sharedBytes);

}  // namespace inventor_cuda::algorithms
