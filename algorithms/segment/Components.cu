
#include <string>

#include "algorithms/core/ForEach.h"
#include "algorithms/segment/Components.h"
#include "algorithms/segment/Forest.h"
#include "algorithms/segment/PrefixSums.h"
#include "interop/Error.h"

namespace inventor_cuda::algorithms {
namespace {

/// Runs are numbered in the order of the memory.
struct Runs {
  Runs(const BitGrid& bits, const Buffer& runEnds) : grid(bits), ends(static_cast<std::uint32_t*>(runEnds.data())) {}

  /// The number of the run that holds this bit, which must be set.
  PORTABLE std::uint32_t at(std::int64_t word, std::uint32_t bits, int bit) const {
    return ends[word] - 1 - countBits((bits & ~(bits << 1)) >> bit >> 1);
  }
  PORTABLE std::uint32_t at(std::int64_t place) const {
    return at(place >> 5, grid.words[place >> 5], static_cast<int>(place & 31));
  }
  /// Calls `visit(run, its bits in this word)`.
  template <class Visit>
  PORTABLE void forEachIn(std::int64_t word, const Visit& visit) const {
    const std::uint32_t bits = grid.words[word];
    for (std::uint32_t rest = bits; rest != 0;) {
      const int first = lowestBit(rest);
      const std::uint32_t own = rest & ~(rest + (1U << first));
      visit(at(word, bits, first), own);
      rest ^= own;
    }
  }

  BitGrid grid;
  std::uint32_t* ends;  ///< How many runs start in each word or before it.
};

struct CountRuns {
  PORTABLE void operator()(std::int64_t word) const {
    const std::uint32_t* const bits = runs.grid.words + word;
    runs.ends[word] = countBits(bits[0] & ~(bits[0] << 1 | bits[-1] >> 31));
  }

  Runs runs;
};

struct PlantRuns {
  PORTABLE void operator()(std::int64_t run) const { parents[run] = static_cast<std::uint32_t>(run); }

  std::uint32_t* parents;
};

/// Joins each pair of touching runs once, at the first place where they touch.
struct JoinRuns {
  PORTABLE void operator()(std::int64_t word) const {
    if (runs.grid.words[word] == 0) return;
    const std::array<std::int64_t, 4> rows{-runs.grid.pitch, -runs.grid.slicePitch,
                                           -runs.grid.slicePitch - runs.grid.pitch,
                                           -runs.grid.slicePitch + runs.grid.pitch};
    UNROLL
    for (int row = 0; row < 4; ++row) {
      if (row / 2 <= rank) joinWith(word, rows[row], row / 2 < rank);
    }
  }

  PORTABLE void joinWith(std::int64_t word, std::int64_t offset, bool goesDiagonally) const {
    const std::uint32_t* const own = runs.grid.words + word;
    const std::uint32_t* const other = own + offset;
    const std::uint32_t ownBefore = own[0] << 1 | own[-1] >> 31;
    const std::uint32_t otherBefore = other[0] << 1 | other[-1] >> 31;
    const std::uint32_t alone = goesDiagonally ? own[0] & ~other[0] : 0;
    const std::uint32_t straight = own[0] & other[0] & ~(ownBefore & otherBefore);
    std::uint32_t back = alone & otherBefore & ~ownBefore;
    std::uint32_t ahead = alone & (other[0] >> 1 | other[1] << 31) & ~(own[0] >> 1 | own[1] << 31);
    // One loop for all three keeps a warp's threads together.
    for (std::uint32_t rest = straight; (rest | back | ahead) != 0;) {
      const int shift = rest != 0 ? 0 : back != 0 ? -1 : 1;
      const int bit = lowestBit(shift == 0 ? rest : shift < 0 ? back : ahead);
      if (shift > 0) ahead &= ahead - 1;
      if (shift < 0) back &= back - 1;
      rest &= rest - 1;
      joinTrees(parents, runs.at(word, own[0], bit), runs.at(32 * (word + offset) + bit + shift));
    }
  }

  Runs runs;
  int rank;
  std::uint32_t* parents;
};

struct MarkRoots {
  PORTABLE void operator()(std::int64_t run) const { marks[run] = parents[run] == run ? 1 : 0; }

  const std::uint32_t* parents;
  std::uint32_t* marks;
};

struct TakeRootsNumber {
  PORTABLE void operator()(std::int64_t run) const {
    const std::uint32_t root = rootOf(parents, static_cast<std::uint32_t>(run));
    if (root != run) objects[run] = objects[root];
  }

  std::uint32_t* parents;
  std::uint32_t* objects;
};

struct WeighRuns {
  PORTABLE void operator()(std::int64_t word, std::int64_t y, std::int64_t slice) const {
    const Dimensions& size = runs.grid.size;
    const std::int64_t z = slice + skipped;
    const bool isOnSide = (sides[1][0] && y == 0) || (sides[1][1] && y == size[1] - 1) || (sides[2][0] && z == 0) ||
                          (sides[2][1] && z == size[2] - 1);
    const std::uint32_t border = (isOnSide ? ~0U : 0) | (sides[0][0] && word == 0 ? 1 : 0) |
                                 (sides[0][1] && word == (size[0] - 1) >> 5 ? 1U << ((size[0] - 1) & 31) : 0);
    runs.forEachIn(runs.grid.wordAt(32 * word, y, z), [&](std::uint32_t run, std::uint32_t bits) {
      std::uint32_t& weight = weights[objects[run] - 1];
      if (rule.clearsBorder && (bits & border) != 0) setBitsAtomically(weight, ObjectRule::onBorder);
      // Counting stops at `minSize`, so that the threads of a large object do not queue for one word.
      if (rule.minSize > 0 && peek(weight) < rule.minSize) addAtomically(weight, countBits(bits));
    });
  }

  Runs runs;
  ObjectRule rule;
  Sides sides;
  std::int64_t skipped;
  const std::uint32_t* objects;
  std::uint32_t* weights;
};

struct MarkKept {
  PORTABLE void operator()(std::int64_t object) const { weights[object] = rule.keeps(weights[object]) ? 1 : 0; }

  ObjectRule rule;
  std::uint32_t* weights;
};

struct RenumberRuns {
  PORTABLE void operator()(std::int64_t run) const {
    const std::uint32_t index = objects[run] - 1;
    const bool isDropped = areSums && numbers[index] == (index > 0 ? numbers[index - 1] : 0);
    objects[run] = isDropped ? 0 : numbers[index];
  }

  const std::uint32_t* numbers;
  bool areSums;  ///< Whether `numbers` holds the prefix sums of the flags of kept objects.
  std::uint32_t* objects;
};

struct WriteLabels {
  PORTABLE void operator()(std::int64_t four, std::int64_t y, std::int64_t z) const {
    const std::int64_t x = 4 * four;
    const std::int64_t word = runs.grid.wordAt(x, y, z + firstSlice);
    const std::uint32_t bits = runs.grid.words[word];
    const auto first = static_cast<int>(x & 31);
    Four<std::uint32_t> labels{};
    if ((bits >> first & 15) != 0) {
      UNROLL
      for (int index = 0; index < 4; ++index) {
        if ((bits >> (first + index) & 1) != 0) labels.at[index] = objects[runs.at(word, bits, first + index)];
      }
    }
    labels.storeAt(result + runs.grid.sampleAt(x, y, z), runs.grid.size[0] - x);
  }

  Runs runs;
  std::int64_t firstSlice;
  const std::uint32_t* objects;
  std::uint32_t* result;
};

struct FillKeptRuns {
  PORTABLE void operator()(std::int64_t word) const {
    std::uint32_t open = 0;
    runs.forEachIn(word, [&](std::uint32_t run, std::uint32_t bits) { open |= objects[run] == 0 ? bits : 0; });
    runs.grid.words[word] = ~open;
  }

  Runs runs;
  const std::uint32_t* objects;
};

std::uint32_t* numbersIn(const Buffer& buffer) { return static_cast<std::uint32_t*>(buffer.data()); }

}  // namespace

std::size_t Components::workBytes(const Dimensions& size) {
  // At most every other sample starts a run.
  return 2 * BitGrid(size).byteCount() + 10 * ((size[0] + 1) / 2) * size[1] * size[2];
}

void Components::find(Stream stream, const ConstArrayView& mask, const ObjectRule& rule) {
  bits_.pack(stream, mask);
  if (rule.isOfBackground) bits_.invert(stream);
  const std::int64_t words = bits_.grid().wordCount();
  runEnds_.reserveFor<std::uint32_t>(stream.context(), words);
  const Runs runs(bits_.grid(), runEnds_);
  forEachIndex(stream, words, CountRuns{runs});
  runCount_ = static_cast<std::int64_t>(sumPrefixes(stream, runs.ends, words, scratch_));
  if (runCount_ > UINT32_MAX)
    throw Error("its mask has " + std::to_string(runCount_) +
                " runs, and UINT32 numbers only 4294967295 at once; with a smaller memory budget it goes slab by slab");

  auto* const parents = reserveRoomFor<std::uint32_t>(table_, stream, runCount_);
  auto* const objects = reserveRoomFor<std::uint32_t>(objects_, stream, runCount_);
  forEachIndex(stream, runCount_, PlantRuns{parents});
  forEachIndex(stream, words, JoinRuns{runs, static_cast<int>(rule.connectivity), parents});
  forEachIndex(stream, runCount_, MarkRoots{parents, objects});
  count_ = static_cast<std::uint32_t>(sumPrefixes(stream, objects, runCount_, scratch_));
  forEachIndex(stream, runCount_, TakeRootsNumber{parents, objects});
}

std::uint32_t* Components::weigh(Stream stream, const ObjectRule& rule, const Sides& border, bool sharesSlice) {
  if (count_ > 0) stream.context().zero(stream.handle(), table_.data(), sizeof(std::uint32_t) * count_);
  Dimensions words = bits_.grid().usedWords();
  const int skipped = sharesSlice ? 1 : 0;
  words[2] -= skipped;
  forEach(stream, words,
          WeighRuns{{bits_.grid(), runEnds_}, rule, border, skipped, numbersIn(objects_), numbersIn(table_)});
  return numbersIn(table_);
}

std::vector<std::uint32_t> Components::objectsIn(Stream stream, std::int64_t slice) const {
  const auto runsBefore = [&](std::int64_t z) {
    std::uint32_t count = 0;
    if (z > 0) stream.download(&count, numbersIn(runEnds_) + z * bits_.grid().slicePitch - 1, sizeof(count));
    return count;
  };
  const std::uint32_t first = runsBefore(slice);
  std::vector<std::uint32_t> objects(runsBefore(slice + 1) - first);
  if (!objects.empty()) stream.download(objects.data(), numbersIn(objects_) + first, std::span(objects).size_bytes());
  return objects;
}

void Components::dropUnwanted(Stream stream, const ObjectRule& rule, const Sides& border) {
  if (rule.keepsAll()) return;
  std::uint32_t* const weights = weigh(stream, rule, border, false);
  forEachIndex(stream, count_, MarkKept{rule, weights});
  count_ = static_cast<std::uint32_t>(sumPrefixes(stream, weights, count_, scratch_));
  forEachIndex(stream, runCount_, RenumberRuns{weights, true, numbersIn(objects_)});
}

void Components::renumber(Stream stream, std::span<const std::uint32_t> numbers) {
  if (numbers.size() != count_) throw Error("its mask has changed while it was read");
  if (count_ > 0) stream.upload(table_.data(), numbers.data(), numbers.size_bytes());
  forEachIndex(stream, runCount_, RenumberRuns{numbersIn(table_), false, numbersIn(objects_)});
}

void Components::write(Stream stream, const ObjectRule& rule, const ArrayView& result, std::int64_t firstSlice) {
  const Runs runs(bits_.grid(), runEnds_);
  if (rule.isOfBackground) {
    forEachIndex(stream, runs.grid.wordCount(), FillKeptRuns{runs, numbersIn(objects_)});
    return bits_.unpack(stream, result, 1, firstSlice);
  }
  forEach(stream, inFours(result.layout.dimensions),
          WriteLabels{runs, firstSlice, numbersIn(objects_), static_cast<std::uint32_t*>(result.data)});
}

}  // namespace inventor_cuda::algorithms
