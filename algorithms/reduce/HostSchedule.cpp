#include "algorithms/reduce/HostSchedule.h"

#include <array>
#include <span>

#include "interop/Watch.h"

namespace inventor_cuda::algorithms {
namespace {

/// Neighbouring results that are gathered together, so that memory is read in whole cache lines.
constexpr std::int64_t tileWidth = 64;

/// Long axes are split into about this many tasks. It is a constant so that the thread count changes no result.
constexpr std::int64_t wantedTasks = 1024;
constexpr std::int64_t shortestSplit = 1 << 14;

template <class T>
Moments<Wide<T>> gatherRun(const T* values, std::int64_t length, bool skipsInfinity) {
  constexpr int groupSize = 8;
  Accumulator<T> accumulator(skipsInfinity);
  std::int64_t index = 0;
  for (; index + groupSize <= length; index += groupSize) accumulator.template addGroup<groupSize>(values + index);
  for (; index < length; ++index) accumulator.add(values[index]);
  return accumulator.moments();
}

/// Short integers have exact sums, in a loop that compilers vectorise.
template <class T>
  requires(sizeof(T) <= 2)
Moments<double> gatherRun(const T* values, std::int64_t length, bool /*skipsInfinity*/) {
  constexpr std::int64_t blockLength = 1 << 14;
  Moments<double> all{};
  for (std::int64_t first = 0; first < length; first += blockLength) {
    const std::int64_t count = lesserOf(length - first, blockLength);
    std::int32_t sum = 0;
    std::int64_t squares = 0;
    T least = values[first];
    T most = least;
    for (const T value : std::span(values + first, count)) {
      sum += value;
      squares += static_cast<std::uint32_t>(value) * static_cast<std::uint32_t>(value);
      least = lesserOf(least, value);
      most = greaterOf(most, value);
    }
    const double deviations =
        static_cast<double>(count * squares - std::int64_t{sum} * sum) / static_cast<double>(count);
    all = Merge{}(all, Moments<double>{count, 0, deviations, static_cast<double>(sum), static_cast<double>(least),
                                       static_cast<double>(most)});
  }
  return all;
}

/// Calls `deliver(column, moments)` for `width` neighbouring columns of `length` values each.
template <class T, class Deliver>
void gatherTile(const Reduction& reduction, const T* values, std::int64_t length, std::int64_t width,
                const Deliver& deliver) {
  if (reduction.inner == 1) return deliver(0, gatherRun(values, length, reduction.skipsInfinity));
  std::array<Accumulator<T>, tileWidth> columns;
  columns.fill(Accumulator<T>(reduction.skipsInfinity));
  for (std::int64_t row = 0; row < length; ++row) {
    for (std::int64_t column = 0; column < width; ++column) columns[column].add(values[row * reduction.inner + column]);
  }
  for (std::int64_t column = 0; column < width; ++column) deliver(column, columns[column].moments());
}

template <class T>
void reduceAs(Context& context, const Reduction& reduction, Buffer& scratch) {
  using Part = Moments<Wide<T>>;
  const std::int64_t tilesPerOuter = divideRoundingUp(reduction.inner, tileWidth);
  const std::int64_t tiles = reduction.outer * tilesPerOuter;
  const auto splits = greaterOf<std::int64_t>(lesserOf(wantedTasks / tiles, reduction.length / shortestSplit), 1);
  const std::int64_t splitLength = divideRoundingUp(reduction.length, splits);
  // Room for the most parts there can be, so that a length which varies allocates once.
  Part* const parts =
      splits > 1 ? scratch.reserveFor<Part>(context, wantedTasks * lesserOf(reduction.inner, tileWidth)) : nullptr;

  const StopCheck isStopped;
  const std::int64_t tasksPerCheck = shortestSplit / (splitLength + 1) + 1;
  bool skips = false;
#pragma omp parallel for schedule(static) \
    firstprivate(skips) if (reduction.resultCount() * reduction.length > shortestSplit)
  for (std::int64_t task = 0; task < tiles * splits; ++task) {
    if (task % tasksPerCheck == 0) skips = isStopped();
    if (skips) continue;
    const std::int64_t split = task % splits;
    const std::int64_t outer = task / splits / tilesPerOuter;
    const std::int64_t firstColumn = task / splits % tilesPerOuter * tileWidth;
    const std::int64_t firstRow = split * splitLength;
    const std::int64_t length = lesserOf(splitLength, reduction.length - firstRow);
    const std::int64_t offset = length > 0 ? (outer * reduction.length + firstRow) * reduction.inner + firstColumn : 0;
    gatherTile(reduction, static_cast<const T*>(reduction.source) + offset, length,
               lesserOf(tileWidth, reduction.inner - firstColumn), [&](std::int64_t column, const Part& moments) {
                 const std::int64_t result = outer * reduction.inner + firstColumn + column;
                 if (parts) {
                   parts[result * splits + split] = moments;
                 } else {
                   reduction.finish(result, moments);
                 }
               });
  }
  isStopped.throwIfStopped();

  for (std::int64_t result = 0; parts && result < reduction.resultCount(); ++result) {
    Part whole{};
    for (std::int64_t split = 0; split < splits; ++split) whole = Merge{}(whole, parts[result * splits + split]);
    reduction.finish(result, whole);
  }
}

}  // namespace

void reduceOnHost(Context& context, ElementType type, const Reduction& reduction, Buffer& scratch) {
  visitType(type, [&](auto tag) { reduceAs<typename decltype(tag)::Type>(context, reduction, scratch); });
}

}  // namespace inventor_cuda::algorithms
