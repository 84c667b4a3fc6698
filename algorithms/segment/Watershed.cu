
#include <cmath>

#include "algorithms/core/Elements.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/fill/Fill.h"
#include "algorithms/segment/Forest.h"
#include "algorithms/segment/PrefixSums.h"
#include "algorithms/segment/Watershed.h"
#include "interop/Error.h"
#include "interop/Text.h"

namespace inventor_cuda::algorithms {
namespace {

/// A level that no flood reaches, or a count of steps that is not known.
constexpr std::uint32_t never = UINT32_MAX;
constexpr int wordsPerNode = 7;

/// Levels sort as the heights do.
PORTABLE std::uint32_t levelOf(float height) {
  const std::uint32_t bits = bitsOf(height + 0.0F);
  return bits >> 31 != 0 ? ~bits : bits | 1U << 31;
}

PORTABLE std::uint64_t pairOf(std::uint32_t high, std::uint32_t low) { return std::uint64_t{high} << 32 | low; }

/// The samples of the mask are nodes, numbered from 1 in the order of the memory. 0 is the source of the flood.
struct FloodGraph {
  /// 0 outside the mask.
  PORTABLE std::uint32_t nodeAt(std::int64_t place) const {
    const std::uint32_t bits = grid.words[place >> 5] >> (place & 31);
    return (bits & 1) == 0 ? 0 : ends[place >> 5] - countBits(bits >> 1);
  }
  PORTABLE std::uint32_t nodeAt(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return nodeAt(32 * grid.wordAt(0, y, z) + x);
  }
  PORTABLE std::int64_t sampleOf(std::uint32_t node) const {
    const auto rowLength = static_cast<std::uint32_t>(32 * grid.pitch);
    const std::uint32_t row = places[node] / rowLength;
    return (row - row / static_cast<std::uint32_t>(grid.size[1] + 1)) * grid.size[0] + places[node] % rowLength;
  }
  PORTABLE std::uint32_t seedOf(std::uint32_t node) const { return seeds ? seeds[sampleOf(node)] : 0; }

  template <class Visit>
  PORTABLE void forEachNeighbor(std::uint32_t node, const Visit& visit) const {
    const std::int64_t place = places[node];
    NO_UNROLL
    for (int index = 0; index < neighborCount; ++index) {
      if (const std::uint32_t other = nodeAt(place + offsets[index]); other != 0) visit(other);
    }
  }

  BitGrid grid;
  std::uint32_t* ends;  ///< How many nodes lie in each word or before it.
  const std::uint32_t* seeds;
  std::array<std::int64_t, 26> offsets;
  int neighborCount;

  std::uint32_t* places;
  std::uint32_t* levels;
  std::uint32_t* parents;
  // These three serve Borůvka's contraction.
  std::uint32_t* springs;  ///< The level at which the source reaches a node directly.
  std::uint32_t* groups;   ///< Later, the first neighbour that the flood reaches.
  std::uint64_t* exits;    ///< For each group: its lowest pass, and the group beyond that pass.
  // These reuse the same memory after the contraction.
  std::uint32_t* steps;
  std::uint32_t* numbers;
  std::array<std::uint32_t*, 2> queues;

  std::uint32_t* counter;
};

struct CountNodes {
  PORTABLE void operator()(std::int64_t word) const { ends[word] = countBits(words[word]); }

  const std::uint32_t* words;
  std::uint32_t* ends;
};

struct LeaveOutHoles {
  PORTABLE void operator()(std::int64_t word, std::int64_t y, std::int64_t z) const {
    std::uint32_t& bits = grid.words[grid.wordAt(32 * word, y, z)];
    for (std::uint32_t rest = bits; rest != 0; rest &= rest - 1) {
      if (std::isnan(heights.as<float>(grid.sampleAt(32 * word + lowestBit(rest), y, z))))
        bits ^= 1U << lowestBit(rest);
    }
  }

  BitGrid grid;
  ElementReader heights;
};

struct StartNodes {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    const std::uint32_t node = graph.nodeAt(x, y, z);
    if (node == 0) return;
    const std::int64_t sample = graph.grid.sampleAt(x, y, z);
    const float height = sign * heights.as<float>(sample);
    graph.places[node] = static_cast<std::uint32_t>(32 * graph.grid.wordAt(0, y, z) + x);
    graph.levels[node] = levelOf(height);
    graph.springs[node] = graph.seeds ? never : levelOf(height + depth);
    graph.groups[node] = graph.seeds && graph.seeds[sample] != 0 ? 0 : node;
  }

  FloodGraph graph;
  ElementReader heights;
  float sign;
  float depth;
};

PORTABLE void findExit(const FloodGraph& graph, std::uint32_t node) {
  const std::uint32_t group = graph.groups[node];
  if (group == 0) return;
  const std::uint32_t level = graph.levels[node];
  std::uint64_t best = pairOf(graph.springs[node], 0);
  graph.forEachNeighbor(node, [&](std::uint32_t other) {
    if (const std::uint32_t beyond = graph.groups[other]; beyond != group)
      best = lesserOf(best, pairOf(greaterOf(level, graph.levels[other]), beyond));
  });
  if (best < peek(graph.exits[group])) lowerAtomically(graph.exits[group], best);
}

/// Among equal passes the lowest group number wins, so the only cycles have two groups.
PORTABLE void hookGroup(const FloodGraph& graph, std::uint32_t node) {
  if (graph.groups[node] != node) return;
  const auto beyond = static_cast<std::uint32_t>(graph.exits[node]);
  graph.parents[node] = node < beyond && static_cast<std::uint32_t>(graph.exits[beyond]) == node ? node : beyond;
}

/// No flood enters a group below its lowest pass.
PORTABLE void mergeGroup(const FloodGraph& graph, std::uint32_t node) {
  std::uint32_t& group = graph.groups[node];
  if (group == 0) return;
  graph.levels[node] = greaterOf(graph.levels[node], static_cast<std::uint32_t>(graph.exits[group] >> 32));
  group = rootOf(graph.parents, group);
  if (group != 0) setBitsAtomically(*graph.counter, 1);
}

PORTABLE void findShore(const FloodGraph& graph, std::uint32_t node) {
  const std::uint32_t level = graph.levels[node];
  bool isShore = level == never || graph.seedOf(node) != 0;
  graph.forEachNeighbor(node, [&](std::uint32_t other) { isShore |= graph.levels[other] < level; });
  graph.steps[node] = isShore ? 0 : never;
}

PORTABLE void leaveShore(const FloodGraph& graph, std::uint32_t node) {
  if (peek(graph.steps[node]) == 0) return;
  bool isNext = false;
  graph.forEachNeighbor(node, [&](std::uint32_t other) {
    isNext |= graph.levels[other] == graph.levels[node] && peek(graph.steps[other]) == 0;
  });
  if (!isNext) return;
  poke(graph.steps[node], 1);
  graph.queues[1][addAtomically(*graph.counter, 1)] = node;
}

struct CrossPlateau {
  PORTABLE void operator()(std::int64_t index) const {
    const std::uint32_t node = graph.queues[(step - 1) % 2][index];
    graph.forEachNeighbor(node, [&](std::uint32_t other) {
      if (graph.levels[other] == graph.levels[node] && peek(graph.steps[other]) == never &&
          replaceIfEqual(graph.steps[other], never, step) == never)
        graph.queues[step % 2][addAtomically(*graph.counter, 1)] = other;
    });
  }

  FloodGraph graph;
  std::uint32_t step;
};

/// A key for when the flood reaches a node. A node that the search has not reached is in a minimum, and comes first on
/// its level because `never + 1` wraps to 0.
PORTABLE std::uint64_t arrivalAt(const FloodGraph& graph, std::uint32_t node) {
  return pairOf(graph.levels[node], graph.steps[node] + 1);
}

PORTABLE void descend(const FloodGraph& graph, std::uint32_t node) {
  std::uint32_t parent = node;
  std::uint64_t first = arrivalAt(graph, node);
  graph.forEachNeighbor(node, [&](std::uint32_t other) {
    const std::uint64_t arrival = arrivalAt(graph, other);
    parent = arrival < first ? other : parent;
    first = lesserOf(first, arrival);
  });
  graph.groups[node] = graph.seedOf(node) != 0 ? node : parent;
}

/// Orders two nodes that are reached at once as a queue would: the one with the earlier predecessors comes first.
PORTABLE bool isQueuedBefore(const FloodGraph& graph, std::uint32_t one, std::uint32_t other) {
  constexpr int furthestBack = 12;
  NO_UNROLL
  for (int step = 0; step < furthestBack && one != other; ++step) {
    const std::uint32_t before = graph.groups[one];
    const std::uint32_t beforeOther = graph.groups[other];
    if (before == one || beforeOther == other) return before == one && (beforeOther != other || one < other);
    one = before;
    other = beforeOther;
    if (arrivalAt(graph, one) != arrivalAt(graph, other)) return arrivalAt(graph, one) < arrivalAt(graph, other);
  }
  return false;
}

/// A distance map has few distinct values and so many ties. Always taking the first would draw borders along the axes.
PORTABLE void breakTies(const FloodGraph& graph, std::uint32_t node) {
  const std::uint32_t first = graph.groups[node];
  const std::uint64_t arrival = arrivalAt(graph, first);
  std::uint32_t parent = first;
  graph.forEachNeighbor(node, [&](std::uint32_t rival) {
    if (first != node && rival != first && arrivalAt(graph, rival) == arrival && isQueuedBefore(graph, rival, parent))
      parent = rival;
  });
  graph.parents[node] = parent;
}

PORTABLE void joinMinimum(const FloodGraph& graph, std::uint32_t node) {
  if (graph.steps[node] != never) return;
  graph.forEachNeighbor(node, [&](std::uint32_t other) {
    if (other < node && graph.steps[other] == never) joinTrees(graph.parents, node, other);
  });
}

PORTABLE void markMinimum(const FloodGraph& graph, std::uint32_t node) {
  graph.numbers[node] = graph.parents[node] == node ? 1 : 0;
}

PORTABLE void listMinimum(const FloodGraph& graph, std::uint32_t node) {
  if (graph.parents[node] == node) graph.exits[graph.numbers[node] - 1] = graph.sampleOf(node);
}

enum class FloodStage { FIND_EXIT, HOOK, MERGE, FIND_SHORE, LEAVE_SHORE, DESCEND, BREAK_TIES, JOIN, MARK, LIST };

template <FloodStage stage>
struct AtNode {
  PORTABLE void operator()(std::int64_t index) const {
    const auto node = static_cast<std::uint32_t>(index + 1);
    switch (stage) {
      case FloodStage::FIND_EXIT: return findExit(graph, node);
      case FloodStage::HOOK: return hookGroup(graph, node);
      case FloodStage::MERGE: return mergeGroup(graph, node);
      case FloodStage::FIND_SHORE: return findShore(graph, node);
      case FloodStage::LEAVE_SHORE: return leaveShore(graph, node);
      case FloodStage::DESCEND: return descend(graph, node);
      case FloodStage::BREAK_TIES: return breakTies(graph, node);
      case FloodStage::JOIN: return joinMinimum(graph, node);
      case FloodStage::MARK: return markMinimum(graph, node);
      case FloodStage::LIST: return listMinimum(graph, node);
    }
  }

  FloodGraph graph;
};

struct WriteBasins {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    std::uint32_t label = 0;
    if (const std::uint32_t node = graph.nodeAt(x, y, z); node != 0) {
      const std::uint32_t root = rootOf(graph.parents, node);
      label = graph.seeds ? graph.seedOf(root) : others ? others[graph.numbers[root] - 1] : graph.numbers[root];
    }
    result[graph.grid.sampleAt(x, y, z)] = label;
  }

  FloodGraph graph;
  const std::uint32_t* others;
  std::uint32_t* result;
};

/// Waits for the device, returns the counter and resets it to 0.
std::uint32_t takeCounter(Stream stream, const FloodGraph& graph) {
  std::uint32_t count = 0;
  stream.download(&count, graph.counter, sizeof(count));
  stream.context().zero(stream.handle(), graph.counter, sizeof(count));
  StopCheck().throwIfStopped();
  return count;
}

void findLevels(Stream stream, const FloodGraph& graph, std::int64_t nodes) {
  const std::array<std::byte, 4> ones{std::byte{255}, std::byte{255}, std::byte{255}, std::byte{255}};
  stream.context().zero(stream.handle(), graph.parents, sizeof(std::uint32_t));
  stream.context().zero(stream.handle(), graph.counter, sizeof(std::uint32_t));
  do {
    fill(stream, {reinterpret_cast<std::byte*>(graph.exits), 8 * (nodes + 1)}, ones);
    forEachIndex(stream, nodes, AtNode<FloodStage::FIND_EXIT>{graph});
    forEachIndex(stream, nodes, AtNode<FloodStage::HOOK>{graph});
    forEachIndex(stream, nodes, AtNode<FloodStage::MERGE>{graph});
  } while (takeCounter(stream, graph) != 0);
}

void countSteps(Stream stream, const FloodGraph& graph, std::int64_t nodes) {
  forEachIndex(stream, nodes, AtNode<FloodStage::FIND_SHORE>{graph});
  forEachIndex(stream, nodes, AtNode<FloodStage::LEAVE_SHORE>{graph});
  for (std::uint32_t step = 2, front = takeCounter(stream, graph); front > 0; front = takeCounter(stream, graph))
    forEachIndex(stream, front, CrossPlateau{graph, step++});
}

}  // namespace

struct Basins::Graph : FloodGraph {};

std::size_t Basins::workBytes(const Dimensions& size, std::int64_t maskSamples) {
  const std::size_t nodes = lesserOf(size[0] * size[1] * size[2], maskSamples) * sizeof(std::uint32_t) * wordsPerNode;
  return greaterOf(nodes + nodes / 6, distanceWorkBytes(size, false)) + 6 * BitGrid(size).byteCount();
}

Basins::Graph Basins::graph() const {
  const BitGrid& grid = distance_.bits.grid();
  Graph graph{{grid, static_cast<std::uint32_t*>(nodeEnds_.data()), seeds_}};
  for (int index = 0; index < 27; ++index) {
    const std::array<int, 3> step{index % 3 - 1, index / 3 % 3 - 1, index / 9 - 1};
    int rank = 0;
    for (int axis = 0; axis < 3; ++axis) rank += step[axis] == 0 ? 0 : grid.size[axis] > 1 ? 1 : 4;
    if (rank > 0 && rank <= static_cast<int>(connectivity_) + 1)
      graph.offsets[graph.neighborCount++] = step[0] + 32 * grid.wordAt(0, step[1], step[2]);
  }
  const auto array = [&](int index) { return static_cast<std::uint32_t*>(nodes_.data()) + index * (nodeCount_ + 1); };
  graph.exits = reinterpret_cast<std::uint64_t*>(array(0));
  graph.queues = {array(0), array(1)};
  graph.places = array(2);
  graph.levels = array(3);
  graph.parents = array(4);
  graph.steps = graph.springs = array(5);
  graph.numbers = graph.groups = array(6);
  graph.counter = static_cast<std::uint32_t*>(counter_.data());
  return graph;
}

void Basins::find(Stream stream, const WatershedRule& rule, const WatershedInputs& inputs, const ArrayView& result) {
  const Dimensions& size = result.layout.dimensions;
  const std::int64_t words = BitGrid(size).wordCount();
  if (32 * words >= UINT32_MAX)
    throw Error(toText(size) +
                " samples are more than it can flood at once; with a mask and a smaller memory budget it goes object "
                "by object");
  connectivity_ = rule.connectivity;
  seeds_ = static_cast<const std::uint32_t*>(inputs.seeds.data);
  BitMask& inside = distance_.bits;
  const ArrayView distances{result.data, {ElementType::FLOAT, size}};
  const ElementReader heights(inputs.landscape.data ? inputs.landscape : distances);
  if (!inputs.landscape.data) {
    distance(stream, {rule.spacing}, inputs.mask, distances, distance_, nodes_);
  } else {
    inputs.mask.data ? inside.pack(stream, inputs.mask) : inside.reset(stream, size);
    if (!inputs.mask.data) inside.invert(stream);
    if (!isInteger(heights.type)) forEach(stream, inside.grid().usedWords(), LeaveOutHoles{inside.grid(), heights});
  }

  auto* const ends = nodeEnds_.reserveFor<std::uint32_t>(stream.context(), words);
  forEachIndex(stream, words, CountNodes{inside.grid().words, ends});
  nodeCount_ = static_cast<std::int64_t>(sumPrefixes(stream, ends, words, scratch_));
  // `nodes_` never shrinks, because it also serves as the distance transform's work area.
  if (const std::int64_t needed = wordsPerNode * (nodeCount_ + 1);
      4 * needed > static_cast<std::int64_t>(nodes_.capacity()))
    reserveRoomFor<std::uint32_t>(nodes_, stream, needed);
  counter_.reserveFor<std::uint32_t>(stream.context(), 1);
  const FloodGraph all = graph();
  forEach(stream, size, StartNodes{all, heights, inputs.landscape.data ? 1.0F : -1.0F, rule.depth});
  findLevels(stream, all, nodeCount_);
  countSteps(stream, all, nodeCount_);
  forEachIndex(stream, nodeCount_, AtNode<FloodStage::DESCEND>{all});
  // Each round compares the paths that the previous round has found.
  FloodGraph turn = all;
  for (int round = 0; round < 3; ++round) {
    forEachIndex(stream, nodeCount_, AtNode<FloodStage::BREAK_TIES>{turn});
    std::swap(turn.groups, turn.parents);
  }
  if (seeds_) return;
  forEachIndex(stream, nodeCount_, AtNode<FloodStage::JOIN>{all});
  forEachIndex(stream, nodeCount_, AtNode<FloodStage::MARK>{all});
  basinCount_ = static_cast<std::int64_t>(sumPrefixes(stream, all.numbers + 1, nodeCount_, scratch_));
}

std::vector<std::int64_t> Basins::firstSamples(Stream stream) {
  std::vector<std::int64_t> samples(basinCount_);
  forEachIndex(stream, nodeCount_, AtNode<FloodStage::LIST>{graph()});
  if (basinCount_ > 0) stream.download(samples.data(), graph().exits, std::span(samples).size_bytes());
  return samples;
}

void Basins::write(Stream stream, const ArrayView& result, std::span<const std::uint32_t> numbers) {
  const FloodGraph all = graph();
  if (!numbers.empty()) stream.upload(all.steps, numbers.data(), numbers.size_bytes());
  forEach(stream, result.layout.dimensions,
          WriteBasins{all, numbers.empty() ? nullptr : all.steps, static_cast<std::uint32_t*>(result.data)});
}

}  // namespace inventor_cuda::algorithms
