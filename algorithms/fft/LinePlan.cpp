#include "algorithms/fft/LinePlan.h"

#include <algorithm>
#include <bit>
#include <utility>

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

/// For one value in a stage.
double instructionsOf(int radix) {
  double instructions = 12;  // Its twiddle, and its way through shared memory.
  for (int factor = 2; radix > 1; ++factor) {
    for (; radix % factor == 0; radix /= factor) instructions += factor == 2 ? 2.5 : factor + 2.5;
  }
  return instructions;
}

/// Gives the plan the lines of a block, and returns false if not even one fits.
bool fitLines(LinePlan& plan, std::size_t sharedBytes) {
  const auto fits = [&](int blocks) {
    return plan.sharedBytes() * blocks <= sharedBytes && plan.threads * plan.lines <= 1024 &&
           divideRoundingUp(plan.threads * plan.lines, 128) * 128 * plan.registers() * blocks <= registersInBlock;
  };
  // Columns need neighbours to fill a sector of memory. While one block of a multiprocessor waits, another computes.
  const int sector = plan.isAlongRows ? 1 : 32 / plan.valueBytes;
  const int enough = static_cast<int>(std::bit_ceil(static_cast<unsigned>(divideRoundingUp(96, plan.threads))));
  for (plan.lines = std::max(plan.isAlongRows ? 1 : 2 * sector, enough); plan.lines > 0; plan.lines /= 2) {
    if (fits(plan.lines > sector ? 2 : 1)) return true;
  }
  return false;
}

double costOf(const LinePlan& plan) {
  // Registers keep other blocks off the multiprocessor, and so do the idle lanes of a last warp.
  const double crowding = 1 + std::max(plan.registers() - 64, 0) / 200.0;
  const int threads = plan.threads * plan.lines;
  const double sectors = plan.isAlongRows ? 1 : std::max(32.0 / (plan.lines * plan.valueBytes), 1.0);
  const double setUp = 100.0 * plan.threads;
  return (plan.instructions + setUp) * crowding * divideRoundingUp(threads, 32) * 32 / threads +
         20 * sectors * plan.size;
}

}  // namespace

int LinePlan::values() const {
  int most = 0;
  for (const int radix : radices) most = std::max(most, divideRoundingUp(size / radix, threads) * radix);
  return most;
}

int LinePlan::registers() const { return std::min((2 * values() + 24) * valueBytes / 8 / 8 * 8 + 8, 255); }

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

std::vector<LinePlan> candidatePlans(const LineKind& kind, bool isDouble, std::size_t sharedBytes) {
  const int valueBytes = isDouble ? 16 : 8;
  std::vector<LinePlan> all;
  if (static_cast<std::size_t>(kind.length) * valueBytes > sharedBytes) return all;
  const auto length = static_cast<int>(kind.length);
  const auto trySize = [&](int size) {
    std::vector<int> factors;
    forEachFactoring(size, largestRadix, factors, [&](const std::vector<int>& radices) {
      for (int turns = 1; turns * radices.front() <= largestRadix; ++turns) {
        LinePlan plan{size, radices, divideRoundingUp(size / radices.front(), turns), 0, valueBytes, kind.isAlongRows};
        for (int more = 0; more < 2; ++more) {
          plan.instructions = 0;
          for (const int radix : radices) {
            plan.instructions += divideRoundingUp(size / radix, plan.threads) * plan.threads * radix *
                                 instructionsOf(radix) * (size == length ? 1 : 2);
          }
          if (plan.values() <= largestRadix + 4 && fitLines(plan, sharedBytes)) all.push_back(plan);
          // Or enough for the smallest radix, which leaves some idle in the other stages.
          const int threads = divideRoundingUp(size / radices.back(), turns);
          if (threads == std::exchange(plan.threads, threads)) break;
        }
      }
    });
  };
  trySize(length);
  // The chirp is even, so its two ends may share a place.
  const bool needsChirp = all.empty();
  for (int size = 2 * length - 2; needsChirp && size <= 2 * length + length / 3; ++size) trySize(size);
  std::ranges::stable_sort(all, {}, costOf);
  return all;
}

std::optional<LinePlan> planLines(const LineKind& kind, bool isDouble, std::size_t sharedBytes) {
  const std::vector<LinePlan> all = candidatePlans(kind, isDouble, sharedBytes);
  return all.empty() ? std::nullopt : std::optional(all.front());
}

}  // namespace inventor_cuda::algorithms
