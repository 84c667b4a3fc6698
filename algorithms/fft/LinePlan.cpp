#include "algorithms/fft/LinePlan.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace inventor_cuda::algorithms {
namespace {

constexpr int largestRadix = 32;
constexpr int bankBytes = 128;
constexpr int registersInBlock = 65536;

/// Calls `visit` with each way to write `rest` as a product of falling radices.
template <class Visit>
void forEachFactoring(int rest, int largest, std::vector<int>& radices, const Visit& visit) {
  constexpr std::size_t mostStages = 4;
  if (rest == 1) return visit(radices);
  for (int radix = std::min(rest, largest); radix > 1 && radices.size() < mostStages; --radix) {
    if (rest % radix != 0) continue;
    radices.push_back(radix);
    forEachFactoring(rest / radix, radix, radices, visit);
    radices.pop_back();
  }
}

/// The instructions that one value costs in a stage of this radix.
double instructionsOf(int radix) {
  double instructions = 16;  // Its twiddle, and its way through shared memory.
  for (int factor = 2; radix > 1; ++factor) {
    for (; radix % factor == 0; radix /= factor) instructions += factor == 2 ? 2.5 : factor + 2.5;
  }
  return instructions;
}

int threadsInWarps(const LinePlan& plan) { return divideRoundingUp(plan.threads * plan.lines, 32) * 32; }

/// The cost of one value, in instructions. The weights are fitted to the times of some 250 plans on an H200, where the
/// chosen plan is within 3% of the best on average.
double costOf(const LinePlan& plan, const LineKind& kind) {
  const double computing =
      plan.instructions / static_cast<double>(kind.length) * (kind.step == LineStep::FILTER ? 2 : 1);
  // While one block of a multiprocessor waits for the memory, others can compute.
  const double waiting = 0.4 / plan.residentBlocks + std::max(plan.registers() - 64, 0) / 1000.0;
  // Memory is quick when threads read much of a cache line at once.
  const double moving =
      plan.isAlongRows ? 900.0 / std::min(plan.threads, 32) : 2600.0 / std::min(plan.lines * plan.valueBytes, 128);
  return computing * (1 + waiting) * std::pow(1.0 * threadsInWarps(plan) / (plan.threads * plan.lines), 0.1) + moving;
}

/// Adds the plan with each count of lines that suits a block.
void addWithLines(LinePlan plan, std::size_t sharedBytes, std::vector<LinePlan>& plans) {
  // More than a few warps gain nothing, unless they make columns wider.
  const auto enough = static_cast<int>(std::bit_ceil(static_cast<unsigned>(divideRoundingUp(96, plan.threads))));
  for (plan.lines = std::max(plan.isAlongRows ? 1 : bankBytes / plan.valueBytes, enough); plan.lines > 0;
       plan.lines /= 2) {
    // Each quarter of a multiprocessor has its own registers.
    const int warpsInQuarter = registersInBlock / 4 / (32 * plan.registers());
    plan.residentBlocks = std::min(
        {4 * warpsInQuarter * 32 / threadsInWarps(plan), static_cast<int>(sharedBytes / plan.sharedBytes()), 8});
    if (plan.residentBlocks == 0 || threadsInWarps(plan) > 1024) continue;
    plans.push_back(plan);
    if (plan.lines <= enough) return;
  }
}

/// Calls addWithLines() for each thread count that divides the butterflies of the largest or the smallest radix evenly.
void addWithThreads(LinePlan plan, bool isChirped, std::size_t sharedBytes, std::vector<LinePlan>& plans) {
  for (int turns = 1; turns * plan.radices.front() <= largestRadix; ++turns) {
    for (const int fitting : {plan.radices.front(), plan.radices.back()}) {
      plan.threads = divideRoundingUp(plan.size / fitting, turns);
      plan.instructions = 0;
      for (const int radix : plan.radices)
        plan.instructions +=
            divideRoundingUp(plan.size / radix, plan.threads) * plan.threads * radix * instructionsOf(radix);
      plan.instructions *= isChirped ? 2 : 1;
      if (plan.values() <= largestRadix + 4) addWithLines(plan, sharedBytes, plans);
    }
  }
}

}  // namespace

int LinePlan::values() const {
  int most = 0;
  for (const int radix : radices) most = std::max(most, divideRoundingUp(size / radix, threads) * radix);
  return most;
}

int LinePlan::registers() const {
  // In an inverse pass, each value comes from two loads.
  const int words = (isInverse ? 5 * values() / 2 : 2 * values()) + 24;
  return std::min(words * valueBytes / 8 / 8 * 8 + 8, 248);
}

std::vector<int> LinePlan::gaps(bool isReversed) const {
  const int banks = std::max(bankBytes / valueBytes / (isAlongRows ? 1 : lines), 1);
  std::vector<int> all;
  int done = 1;
  for (std::size_t stage = 0; stage + 1 < radices.size(); ++stage) {
    const int radix = radices[isReversed ? radices.size() - 1 - stage : stage];
    // In the first stage any odd stride will do. Later, each run of a warp should go on where the last one ended.
    all.push_back(banks == 1 ? 0 : done == 1 ? 1 - radix % 2 : (banks - done * (radix - 1) % banks) % banks);
    done *= radix;
  }
  return all;
}

int LinePlan::slots() const {
  int most = size;
  for (const bool isReversed : {false, true}) {
    int groups = size;
    std::size_t stage = 0;
    for (const int gap : gaps(isReversed)) {
      groups /= radices[isReversed ? radices.size() - ++stage : stage++];
      most = std::max(most, size + groups * gap);
    }
  }
  return most;
}

std::optional<LinePlan> planLines(const LineKind& kind, bool isDouble, std::size_t sharedBytes) {
  const int valueBytes = isDouble ? 16 : 8;
  if (static_cast<std::size_t>(kind.length) * valueBytes > sharedBytes) return std::nullopt;
  const auto length = static_cast<int>(kind.length);
  std::vector<LinePlan> all;
  const auto trySize = [&](int size) {
    std::vector<int> factors;
    forEachFactoring(size, largestRadix, factors, [&](const std::vector<int>& radices) {
      addWithThreads({size, radices, 0, 0, valueBytes, kind.isAlongRows, kind.step == LineStep::INVERSE},
                     size != length, sharedBytes, all);
    });
  };
  trySize(length);
  // The chirp is even, so its two ends may share a place.
  const bool needsChirp = all.empty();
  for (int size = 2 * length - 2; needsChirp && size <= 2 * length + length / 3; ++size) trySize(size);
  if (all.empty()) return std::nullopt;
  return std::ranges::min(all, {}, [&](const LinePlan& plan) { return costOf(plan, kind); });
}

}  // namespace inventor_cuda::algorithms
