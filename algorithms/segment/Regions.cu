#include <algorithm>

#include "algorithms/core/Elements.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/segment/PrefixSums.h"
#include "algorithms/segment/RegionRecord.h"
#include "algorithms/segment/Regions.h"

// A thread takes a short column along y, so that a warp reads rows, and adds up each run of one label in it.
namespace inventor_cuda::algorithms {
namespace {

constexpr int columnLength = 32;
constexpr int shapeColumns = 18;

/// A hash table from labels to the numbers of their records.
struct LabelIndex {
  PORTABLE std::uint64_t firstSlotOf(std::uint32_t label) const { return label * 0x9e3779b97f4a7c15 >> shift; }
  PORTABLE std::uint64_t slotAfter(std::uint64_t slot) const { return (slot + 1) & ~0ULL >> shift; }
  PORTABLE bool isCrowded() const { return peek(*count) > ~0ULL >> shift >> 1; }

  /// Gives up once the table is half full. The host then enlarges the table and tries again.
  PORTABLE void insert(std::uint32_t label) const {
    for (std::uint64_t slot = firstSlotOf(label);; slot = slotAfter(slot)) {
      std::uint64_t found = peek(slots[slot]);
      if (found >> 32 == label || isCrowded()) return;
      if (found == 0) found = replaceIfEqual(slots[slot], 0, std::uint64_t{label} << 32);
      if (found >> 32 == label) return;
      if (found != 0) continue;
      const std::uint64_t record = addAtomically(*count, 1);
      poke(slots[slot], entries[record] = std::uint64_t{label} << 32 | record);
      return;
    }
  }

  /// Returns an arbitrary record for an unknown label, which occurs only if the input has changed.
  PORTABLE std::uint32_t numberOf(std::uint32_t label) const {
    std::uint64_t slot = firstSlotOf(label);
    while (slots[slot] >> 32 != label && slots[slot] != 0) slot = slotAfter(slot);
    return static_cast<std::uint32_t>(slots[slot]);
  }

  std::uint64_t* slots;  ///< A label in the high 32 bits, and its record's number in the low 32.
  int shift;
  std::uint64_t* count;
  std::uint64_t* entries;  ///< The same words, indexed by record number.
  RegionRecord* records;
};

/// Atomics on one address wait for each other, so neighbouring slices add to different copies of a large region's
/// record.
struct RecordCopies {
  PORTABLE RegionRecord& of(std::uint32_t number, std::int64_t task) const {
    return all[std::int64_t{number} * count + static_cast<std::uint32_t>(task) % count];
  }
  PORTABLE void operator()(std::int64_t number) const {
    RegionRecord total = records[number];
    NO_UNROLL
    for (std::uint32_t copy = 0; copy < count; ++copy) total.add(all[number * count + copy]);
    records[number] = total;
  }

  RegionRecord* records;
  RegionRecord* all = records;
  std::uint32_t count = 1;
};

struct MoveEntry {
  PORTABLE void operator()(std::int64_t record) const {
    const std::uint64_t entry = index.entries[record];
    std::uint64_t slot = index.firstSlotOf(static_cast<std::uint32_t>(entry >> 32));
    while (replaceIfEqual(index.slots[slot], 0, entry) != 0) slot = index.slotAfter(slot);
  }

  LabelIndex index;
};

struct LabelRun {
  std::uint32_t label;
  std::int64_t sample;
  std::int64_t y;
  int length;
};

struct LabelColumns {
  explicit LabelColumns(const RegionSums::Slab& slab)
      : labels(static_cast<const std::uint32_t*>(slab.labels.data)),
        values(slab.values),
        size(slab.labels.layout.dimensions),
        origin(slab.origin),
        shared(slab.shared) {}

  Dimensions tasks() const {
    return {size[0], divideRoundingUp<std::int64_t>(size[1] - shared[1], columnLength), size[2] - shared[2]};
  }

  template <class Visit>
  PORTABLE void forEachRun(std::int64_t x, std::int64_t block, std::int64_t slice, const Visit& visit) const {
    const std::int64_t y = shared[1] + block * columnLength;
    const std::int64_t first = ((slice + shared[2]) * size[1] + y) * size[0] + x;
    const auto length = static_cast<int>(lesserOf<std::int64_t>(size[1] - y, columnLength));
    std::uint32_t changes = 0;
    std::uint32_t starts = 0;
    std::uint32_t before = 0;
    UNROLL
    for (int step = 0; step < columnLength; ++step) {
      const std::uint32_t label = step < length ? labels[first + step * size[0]] : 0;
      changes |= std::uint32_t{label != before} << step;
      starts |= std::uint32_t{label != 0} << step;
      before = label;
    }
    for (starts &= changes; starts != 0; starts &= starts - 1) {
      const int step = lowestBit(starts);
      const std::uint32_t later = changes >> step >> 1;
      const std::int64_t sample = first + step * size[0];
      visit(LabelRun{labels[sample], sample, y + step, later != 0 ? lowestBit(later) + 1 : columnLength - step});
    }
  }

  /// Loads four values at a time, so that the loads overlap.
  template <class Visit>
  PORTABLE void forEachValue(const LabelRun& run, const Visit& visit) const {
    for (int first = 0; first < run.length; first += 4) {
      std::array<double, 4> four{};
      visitType(values.type, [&](auto tag) {
        if constexpr (!isComplexValue<typename decltype(tag)::Type>) {
          UNROLL
          for (int index = 0; index < 4; ++index)
            four[index] = values.at(tag, run.sample + lesserOf(first + index, run.length - 1) * size[0]);
        }
      });
      UNROLL
      for (int index = 0; index < 4; ++index) {
        if (first + index < run.length && !std::isnan(four[index])) visit(four[index]);
      }
    }
  }

  const std::uint32_t* labels;
  ElementReader values;
  Dimensions size;
  Dimensions origin;
  Dimensions shared;
};

/// Adds the sums of those threads of a warp that have the same label, in a tree. Returns whether this thread has the
/// total.
template <class Sums>
PORTABLE bool gatherInWarp([[maybe_unused]] std::uint32_t label, [[maybe_unused]] Sums& sums) {
#ifdef __CUDA_ARCH__
  const unsigned active = __activemask();
  const unsigned lane = threadIdx.x % threadsPerWarp;
  const unsigned peers = __match_any_sync(active, label);
  const int place = __popc(peers & ((1U << lane) - 1));
  unsigned later = peers >> lane >> 1 << lane << 1;
  for (int level = 0; __any_sync(active, later != 0); ++level) {
    std::array<std::uint32_t, sizeof(Sums) / 4> words;
    memcpy(&words, &sums, sizeof(Sums));
    UNROLL
    for (std::uint32_t& word : words) word = __shfl_sync(active, word, later != 0 ? lowestBit(later) : lane);
    Sums other;
    memcpy(static_cast<void*>(&other), &words, sizeof(Sums));
    if (later != 0) sums.add(other);
    later &= ~__ballot_sync(active, (place >> level & 1) != 0);
  }
  return place == 0;
#else
  return true;
#endif
}

struct CollectLabels {
  PORTABLE void operator()(std::int64_t x, std::int64_t block, std::int64_t slice) const {
    columns.forEachRun(x, block, slice, [&](const LabelRun& run) {
      if (x == 0 || columns.labels[run.sample - 1] != run.label) index.insert(run.label);
    });
  }

  LabelColumns columns;
  LabelIndex index;
};

/// The sums of the runs within 32 by 32 samples of a slice, relative to that square's corner. The struct is small so
/// that it is quick to shuffle within a warp.
struct ShapeSums {
  ShapeSums() = default;
  PORTABLE ShapeSums(std::uint32_t x, std::uint32_t y, std::uint32_t length)
      : count(length),
        xs(length * x),
        ys(length * y + length * (length - 1) / 2),
        xxs(xs * x),
        yys((2 * ys - length * y) * y + length * (length - 1) * (2 * length - 1) / 6),
        xys(ys * x),
        columns(1U << x),
        rows(~0U >> (32 - length) << y) {}

  PORTABLE void add(const ShapeSums& other) {
    count += other.count;
    xs += other.xs;
    ys += other.ys;
    xxs += other.xxs;
    yys += other.yys;
    xys += other.xys;
    columns |= other.columns;
    rows |= other.rows;
    openWeight += other.openWeight;
    least = greaterOf(least, other.least);
    most = greaterOf(most, other.most);
  }

  PORTABLE void addTo(RegionRecord& record, std::uint32_t x, std::uint32_t y, std::uint32_t z) const {
    const std::array<std::uint64_t, 3> sums{std::uint64_t{count} * x + xs, std::uint64_t{count} * y + ys,
                                            std::uint64_t{count} * z};
    const std::array<std::uint32_t, 3> first{x + lowestBit(columns), y + lowestBit(rows), z};
    const std::array<std::uint32_t, 3> last{x + highestBit(columns), y + highestBit(rows), z};
    addAtomically(record.count, count);
    addAtomically(record.openWeight, openWeight);
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      addAtomically(record.indices[axis], sums[axis]);
      raiseAtomically(record.first[axis], ~first[axis]);
      raiseAtomically(record.last[axis], last[axis]);
    }
    if (most != 0) raiseAtomically(record.least, least);
    if (most != 0) raiseAtomically(record.most, most);
    addAtomically(record.products, {(sums[0] + xs) * x + xxs, (sums[1] + ys) * y + yys, sums[2] * z,
                                    sums[0] * y + std::uint64_t{ys} * x + xys, sums[1] * z, sums[0] * z});
  }

  std::uint32_t count = 0;
  std::uint32_t xs = 0;
  std::uint32_t ys = 0;
  std::uint32_t xxs = 0;
  std::uint32_t yys = 0;
  std::uint32_t xys = 0;
  std::uint32_t columns = 0;  ///< A bit for each column that has samples.
  std::uint32_t rows = 0;
  std::uint64_t openWeight = 0;
  std::uint64_t least = 0;
  std::uint64_t most = 0;
};

struct SumShapes {
  PORTABLE void operator()(std::int64_t x, std::int64_t block, std::int64_t slice) const {
    columns.forEachRun(x, block, slice, [&](const LabelRun& run) {
      const std::int64_t y = columns.shared[1] + block * columnLength;
      const std::int64_t z = slice + columns.shared[2];
      RegionRecord& record = copies.of(index.numberOf(run.label), block + slice);
      ShapeSums sums(x & 31, run.y - y, run.length);
      sums.openWeight = openWeightOf(run, x, z);
      if (columns.values.data) findRange(run, sums);
      if (gatherInWarp(run.label, sums)) sums.addTo(record, x & ~31, columns.origin[1] + y, columns.origin[2] + z);
    });
  }

  /// The run's share of the surface. Each of the five columns beside and behind the run is read only once.
  PORTABLE std::uint32_t openWeightOf(const LabelRun& run, std::int64_t x, std::int64_t z) const {
    const Dimensions& size = columns.size;
    const std::uint32_t* const own = columns.labels + run.sample;
    // Bit k is of the sample k - 1 steps along.
    std::array<std::uint64_t, 5> same{};
    const std::array<bool, 5> exists{z > 0 && x > 0, z > 0, z > 0 && x + 1 < size[0], x > 0, x + 1 < size[0]};
    const std::int64_t behind = -size[0] * size[1];
    const std::array<std::int64_t, 5> offsets{behind - 1, behind, behind + 1, -1, 1};
    const int end = run.y + run.length < size[1] ? run.length + 1 : run.length;
    const int start = run.y > 0 ? -1 : 0;
    for (int first = start; first < end; first += 4) {
      std::array<std::uint32_t, 5> four{};
      UNROLL
      for (int index = 0; index < 20; ++index) {
        const std::int64_t place =
            lesserOf(first + index / 5, end - 1) * size[0] + (exists[index % 5] ? offsets[index % 5] : 0);
        four[index % 5] |= std::uint32_t{own[place] == run.label} << index / 5;
      }
      UNROLL
      for (int column = 0; column < 5; ++column)
        same[column] |= std::uint64_t{exists[column] ? four[column] : 0} << (first + 1);
    }
    for (std::uint64_t& bits : same) bits &= (2ULL << greaterOf(end, 1)) - 1;
    const std::uint32_t all = ~0U >> (32 - run.length);
    const auto openIn = [&](int column, int shift) {
      return countBits(all & ~static_cast<std::uint32_t>(same[column] >> shift));
    };
    std::uint32_t weight = weights[9] * openIn(3, 0) + weights[11] * openIn(4, 0) + weights[12] * openIn(3, 1);
    UNROLL
    for (int direction = 0; direction < 9; ++direction)
      weight += weights[direction] * openIn(direction % 3, direction / 3);
    return weight + (run.y > 0 && own[-size[0]] == run.label ? 0 : weights[10]);
  }

  PORTABLE void findRange(const LabelRun& run, ShapeSums& sums) const {
    columns.forEachValue(run, [&](double value) {
      sums.least = greaterOf(sums.least, ~rankOf(value));
      sums.most = greaterOf(sums.most, rankOf(value));
    });
  }

  LabelColumns columns;
  LabelIndex index;
  std::array<std::uint32_t, GridMeasure::directionCount> weights;
  RecordCopies copies{index.records};
};

struct StepSums {
  PORTABLE void add(const StepSums& other) {
    count += other.count;
    steps += other.steps;
    squares += other.squares;
  }

  std::uint64_t count;
  std::uint64_t steps;
  Uint128 squares;
};

struct SumValues {
  PORTABLE void operator()(std::int64_t x, std::int64_t block, std::int64_t slice) const {
    columns.forEachRun(x, block, slice, [&](const LabelRun& run) {
      const std::uint32_t number = index.numberOf(run.label);
      const double halfLow = index.records[number].minimum() / 2;
      const double scale = std::ldexp(2.0, -index.records[number].stepExponent());
      StepSums sums{};
      columns.forEachValue(run, [&](double value) {
        const auto step = static_cast<std::uint64_t>(clamped((value / 2 - halfLow) * scale + 0.5, 0.0, 0x1p32 - 1));
        sums.add({1, step, Uint128{step * step}});
      });
      if (!gatherInWarp(run.label, sums)) return;
      RegionRecord& record = copies.of(number, block + slice);
      addAtomically(record.valueCount, sums.count);
      addAtomically(record.steps, {sums.steps, sums.squares});
    });
  }

  LabelColumns columns;
  LabelIndex index;
  RecordCopies copies{index.records};
};

#ifdef __CUDACC__
/// Warps take very different times, and a small block leaves the multiprocessor as soon as it is done.
constexpr int columnThreads = 64;

template <class Sum>
__global__ void __launch_bounds__(columnThreads, 16) columnKernel(uint3 offset, const __grid_constant__ Sum sum) {
  const std::int64_t x = std::int64_t{offset.x + blockIdx.x} * columnThreads + threadIdx.x;
  if (x < sum.columns.size[0]) sum(x, offset.y + blockIdx.y, offset.z + blockIdx.z);
}
#endif

/// A warp has 32 neighbouring columns, from a multiple of 32 on.
template <class Sum>
void forEachColumn([[maybe_unused]] Stream stream, const Sum& sum) {
  const Dimensions tasks = sum.columns.tasks();
#ifdef __CUDACC__
  if (!stream.isHost()) {
    return launchInPieces(stream, columnKernel<Sum>,
                          dim3(divideRoundingUp<std::int64_t>(tasks[0], columnThreads), tasks[1], tasks[2]),
                          columnThreads, 0, 8 * usualInstructions * columnThreads, sum);
  }
#endif
  detail::forEachOnHost(tasks, sum);
}

template <class Sum>
void sumColumns(Stream stream, Sum sum, std::int64_t records, Buffer& memory) {
  if (records == 0) return;
  const Dimensions& size = sum.columns.size;
  constexpr std::int64_t samplesPerCopy = 2048;
  const auto count = lesserOf<std::int64_t>(size[0] * size[1] * size[2] / samplesPerCopy / records, 64);
  if (count < 2) return forEachColumn(stream, sum);
  sum.copies = {sum.index.records, reserveRoomFor<RegionRecord>(memory, stream, records * count),
                static_cast<std::uint32_t>(count)};
  stream.context().zero(stream.handle(), sum.copies.all, sizeof(RegionRecord) * records * count);
  forEachColumn(stream, sum);
  forEachIndex(stream, records, sum.copies);
}

struct WriteRegion {
  PORTABLE void operator()(std::int64_t index) const {
    const RegionRecord& record = records[static_cast<std::uint32_t>(order[index])];
    double* const row = table + index * width;
    row[0] = static_cast<double>(order[index] >> 32);
    writeShape(record, matrix, measure, row + 1);
    if (width > shapeColumns) writeValues(record, row + shapeColumns);
  }

  const std::uint64_t* order;
  const RegionRecord* records;
  Matrix matrix;
  GridMeasure measure;
  std::int64_t width;
  double* table;
};

/// Keeps the first `kept` bytes.
void enlarge(Stream stream, Buffer& buffer, std::size_t bytes, std::size_t kept) {
  if (bytes <= buffer.capacity()) return;
  Buffer larger;
  larger.reserve(stream.context(), bytes + bytes / 4);
  if (kept > 0) stream.copy(larger.data(), buffer.data(), kept);
  buffer = std::move(larger);
}

}  // namespace

std::vector<std::string> regionColumns(bool hasValues) {
  std::vector<std::string> names{"label",    "count",   "volume",     "centroidX", "centroidY", "centroidZ",
                                 "firstX",   "firstY",  "firstZ",     "lastX",     "lastY",     "lastZ",
                                 "diameter", "surface", "sphericity", "major",     "middle",    "minor",
                                 "sum",      "mean",    "minimum",    "maximum",   "stddev"};
  if (!hasValues) names.resize(shapeColumns);
  return names;
}

struct RegionSums::Index : LabelIndex {};

RegionSums::Index RegionSums::index() const {
  auto* const entries = static_cast<std::uint64_t*>(labels_.data());
  return {{static_cast<std::uint64_t*>(slots_.data()), std::countl_zero<std::uint64_t>(slotCount_) + 1, entries,
           entries + 1, static_cast<RegionRecord*>(records_.data())}};
}

void RegionSums::makeSlots(Stream stream, std::int64_t count) {
  const std::size_t bytes = sizeof(std::uint64_t) * count;
  enlarge(stream, labels_, bytes + sizeof(std::uint64_t),
          sizeof(std::uint64_t) * (slotCount_ + (slotCount_ > 0 ? 1 : 0)));
  slotCount_ = count;
  stream.context().zero(stream.handle(), slots_.reserve(stream.context(), bytes), bytes);
}

void RegionSums::start(Stream stream, const Layout& labels) {
  if (measure_.rank == 0 || labels != layout_) measure_ = GridMeasure(labels);
  layout_ = labels;
  slotCount_ = 0;
  // There are usually about as many labels as in the last run.
  makeSlots(stream, static_cast<std::int64_t>(std::bit_ceil(greaterOf<std::size_t>(3 * order_.size(), 1 << 12))));
  order_.clear();
  stream.context().zero(stream.handle(), index().count, sizeof(std::uint64_t));
}

void RegionSums::collectLabels(Stream stream, const Slab& slab) {
  const LabelColumns columns(slab);
  std::int64_t count = 0;
  for (;;) {
    forEach(stream, columns.tasks(), CollectLabels{columns, index()});
    stream.download(&count, index().count, sizeof(count));
    if (2 * count < slotCount_) break;
    makeSlots(stream, 4 * slotCount_);
    forEachIndex(stream, count, MoveEntry{index()});
  }
  const std::int64_t known = rowCount();
  if (count == known) return;
  enlarge(stream, records_, sizeof(RegionRecord) * count, sizeof(RegionRecord) * known);
  stream.context().zero(stream.handle(), index().records + known, sizeof(RegionRecord) * (count - known));
  order_.resize(count);
  stream.download(&order_[known], index().entries + known, sizeof(std::uint64_t) * (count - known));
}

void RegionSums::add(Stream stream, const Slab& slab) {
  collectLabels(stream, slab);
  sumColumns(stream, SumShapes{LabelColumns(slab), index(), measure_.weights}, rowCount(), copies_);
}

void RegionSums::addValues(Stream stream, const Slab& slab) {
  sumColumns(stream, SumValues{LabelColumns(slab), index()}, rowCount(), copies_);
}

void RegionSums::writeTable(Stream stream, const ArrayView& table) {
  if (order_.empty()) return;
  std::ranges::sort(order_);
  auto* const order = reserveRoomFor<std::uint64_t>(rows_, stream, rowCount());
  stream.upload(order, order_.data(), std::span(order_).size_bytes());
  forEach(stream, {rowCount(), 1, 1},
          detail::AlongX<WriteRegion>{{order, index().records, layout_.matrix, measure_, table.layout.dimensions[0],
                                       static_cast<double*>(table.data)}},
          1e5);
}

}  // namespace inventor_cuda::algorithms
