#include "inventor_cuda/dataflow/Plan.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "interop/Boxes.h"

namespace inventor_cuda::dataflow {
namespace {

/// Kernels read this many bytes at a time.
constexpr std::size_t alignment = 16;

std::size_t saturated(double bytes) { return static_cast<std::size_t>(std::min(bytes, 0x1p63)); }

Box grown(const Box& wanted, const Reach& reach, const Dimensions& whole) {
  Box box{{}, whole};
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t margin = reach.margin[axis];
    // An axis that is shorter than the reach, or of length 1, is filtered in another way.
    const std::int64_t least = std::max(margin > 0 ? 2 * margin + 1 : 1, reach.leastSize[axis]);
    std::int64_t first = wanted.origin[axis] - margin;
    std::int64_t end = wanted.end(axis) + margin;
    if (!reach.wraps) {
      first = std::max<std::int64_t>(std::min(first, whole[axis] - least), 0);
      end = std::min(end, whole[axis]);
    }
    end = std::max(end, first + least);
    if (end - first >= whole[axis]) continue;
    box.origin[axis] = first;
    box.size[axis] = end - first;
  }
  return box;
}

std::vector<Job::Piece> piecesOf(const Box& box, const Dimensions& whole) {
  if (box.sampleCount() == 0) return {{box, box}};
  Box periods = box;
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t past = (box.origin[axis] % whole[axis] + whole[axis]) % whole[axis];
    periods.origin[axis] -= past;
    periods.size[axis] += past;
  }
  std::vector<Job::Piece> pieces;
  forEachPart(periods, whole, [&](const Box& period) {
    Job::Piece& piece = pieces.emplace_back(overlapOf(period, box), overlapOf(period, box));
    for (int axis = 0; axis < 3; ++axis) piece.source.origin[axis] -= period.origin[axis];
  });
  return pieces;
}

bool holds(const Box& outer, const Box& inner) { return hullOf(outer, inner) == outer; }

/// Boxes that overlap are computed as one. Those at opposite sides of an array stay apart.
void addDemand(std::vector<Box>& demands, Box box) {
  const auto meets = [&](const Box& other) { return other == box || overlapOf(other, box).sampleCount() > 0; };
  for (auto other = demands.begin(); (other = std::ranges::find_if(demands, meets)) != demands.end();) {
    box = hullOf(box, *other);
    demands.erase(other);
  }
  demands.push_back(box);
}

/// The answer must not depend on where a tile lies, since a few tiles stand for all when the memory is counted.
bool needsCopy(const Job::Input& input, const Job& source) {
  const Box& box = input.pieces[0].source;
  if (input.pieces.size() > 1) return true;
  if (box == source.box) return false;
  const std::int64_t unit = box.size[0] < source.box.size[0]   ? 1
                            : box.size[1] < source.box.size[1] ? box.size[0]
                                                               : box.size[0] * box.size[1];
  return !isRunOf(box, source.box) || unit * source.step->layout.sampleBytes() % alignment != 0;
}

/// Where edges wrap round, the tiles near the sides have the most pieces.
std::vector<Box> tilesNearSides(const Box& box, const Dimensions& size) {
  std::vector<Box> tiles{{box.origin, size}};
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t last = (box.size[axis] - 1) / size[axis];
    std::vector<Box> more;
    for (const std::int64_t index :
         std::set<std::int64_t>{0, std::min<std::int64_t>(1, last), std::max<std::int64_t>(last - 1, 0), last}) {
      for (Box tile : tiles) {
        tile.origin[axis] += index * size[axis];
        more.push_back(tile);
      }
    }
    tiles = std::move(more);
  }
  for (Box& tile : tiles) tile = overlapOf(tile, box);
  return tiles;
}

struct TilingSearch {
  Tiling tryOut(const Dimensions& size) {
    Tiling tiling{size};
    Box middle{box.origin, size};
    for (int axis = 0; axis < 3; ++axis) middle.origin[axis] += (box.size[axis] - size[axis]) / 2;
    include(tiling, middle);
    if (!tiling.fits()) return tiling;
    for (const Box& tile : tilesNearSides(box, size)) include(tiling, tile);
    return tiling;
  }

  /// Shortens the axis where a cut costs least or, with `isInOrder`, the slowest axis that can still be cut.
  std::optional<Tiling> bestCutOf(const Tiling& current, bool isInOrder) {
    // A cut along x or y leaves shorter runs in a file, and costs a copy for each margin.
    constexpr std::array firstCutCosts{1.6, 1.08, 1.0};
    constexpr double mostRepetition = 100;
    std::optional<Tiling> best;
    double bestCost = INFINITY;
    for (int axis = 2; axis >= 0 && !(isInOrder && best); --axis) {
      if (current.size[axis] == 1) continue;
      Dimensions size = current.size;
      const std::int64_t length = std::max<std::int64_t>(size[axis] * (current.shareOfRoom > 16 ? 2 : 3) / 4, 1);
      const std::int64_t parts = (box.size[axis] + length - 1) / length;
      size[axis] = (box.size[axis] + parts - 1) / parts;
      Tiling next = tryOut(size);
      const double cost = next.repetition * (current.size[axis] == box.size[axis] ? firstCutCosts[axis] : 1);
      if (cost >= bestCost || next.repetition > mostRepetition) continue;
      best = std::move(next);
      bestCost = cost;
    }
    return best;
  }

  void include(Tiling& tiling, const Box& tile) {
    double count = 1;
    for (int axis = 0; axis < 3; ++axis)
      count *= std::ceil(static_cast<double>(box.size[axis]) / static_cast<double>(tiling.size[axis]));
    const Plan plan(graph, step, tile);
    tiling.repetition = std::max(tiling.repetition, count * plan.samples() / leastSamples);
    for (const auto& [device, need] : plan.needs(true)) {
      tiling.needs[device].include(need);
      if (!rooms.contains(device)) rooms[device] = static_cast<double>(room(*need.context));
      tiling.shareOfRoom =
          std::max(tiling.shareOfRoom, static_cast<double>(tiling.needs[device].bytes) / (rooms[device] + 1));
    }
  }

  const GraphView& graph;
  const Step& step;
  const Box& box;
  const std::function<std::size_t(Context&)>& room;
  double leastSamples = Plan(graph, step, box).samples();
  std::map<int, double> rooms;
};

}  // namespace

void Plan::Need::include(const Need& other) {
  context = other.context;
  partCount = std::max(partCount, other.partCount);
  largestPart = std::max(largestPart, other.largestPart);
  workBytes = std::max(workBytes, other.workBytes);
  bytesWithoutWork = saturated(static_cast<double>(partCount) * static_cast<double>(largestPart));
  bytes = saturated(static_cast<double>(bytesWithoutWork) + static_cast<double>(workBytes));
}

std::vector<const Step*> stepsUpTo(const GraphView& graph, const Step& step) {
  std::vector<const Step*> order;
  std::set<Key> seen;
  const auto visit = [&](const auto& self, const Step& asked) -> void {
    const Step& own = graph.chosen(asked);
    if (!seen.insert(own.key).second) return;
    if (!graph.isReady(own)) {
      for (const StepPtr& input : own.inputs) self(self, *input);
    }
    order.push_back(&own);
  };
  visit(visit, step);
  return order;
}

Plan::Plan(const GraphView& graph, const Step& step, const Box& box) {
  std::map<Key, std::vector<Box>> demands;
  const auto demand = [&](const Step& asked, const Box& part) {
    Job::Input input{part, piecesOf(part, asked.layout.dimensions)};
    for (const Job::Piece& piece : input.pieces) addDemand(demands[graph.chosen(asked).key], piece.source);
    return input;
  };
  jobs_.push_back({.step = &step, .wanted = box, .box = box, .inputs = {demand(step, box)}});
  const std::vector<const Step*> steps = stepsUpTo(graph, step);
  for (const Step* own : steps | std::views::reverse) {
    const Box all = own->layout.box();
    const bool isReady = graph.isReady(*own);
    const Reach reach = isReady || all.sampleCount() == 0 ? Reach::whole() : own->operation->reach();
    for (const Box& wanted : reach.isWhole() ? std::vector{all} : demands[own->key]) {
      Job job{own, wanted, grown(wanted, reach, all.size), isReady};
      for (std::size_t index = 0; !isReady && index < own->inputs.size(); ++index) {
        const Step& input = *own->inputs[index];
        job.inputs.push_back(demand(
            input, reach.isWhole() ? input.layout.box() : own->operation->inputBox(index, input.layout, job.box)));
      }
      jobs_.push_back(std::move(job));
    }
  }
  std::ranges::reverse(jobs_);
  link(graph);
}

void Plan::link(const GraphView& graph) {
  std::multimap<Key, int> byKey;
  for (int number = 0; Job & job : jobs_) {
    const bool isLast = &job == &jobs_.back();
    for (std::size_t index = 0; Job::Input & input : job.inputs) {
      const auto [first, end] = byKey.equal_range(graph.chosen(isLast ? *job.step : *job.step->inputs[index++]).key);
      for (Job::Piece& piece : input.pieces) {
        piece.job = std::find_if(first, end, [&](const auto& other) {
                      return holds(jobs_[other.second].wanted, piece.source);
                    })->second;
        jobs_[piece.job].lastReader = number;
      }
      const Job& source = jobs_[input.pieces[0].job];
      if (!isLast && input.pieces.size() == 1 && job.step->operation->takesLargerParts())
        input.box = input.pieces[0].box = input.pieces[0].source = source.box;
      input.isCopied = needsCopy(input, source);
    }
    byKey.emplace(job.step->key, number++);
  }
}

std::map<int, Plan::Need> Plan::needs(bool areTiles) const {
  std::map<int, Need> needs;
  const auto needOf = [&](const Step& step) -> Need& {
    return needs.try_emplace(step.context->device().cudaIndex, step.context.get()).first->second;
  };
  // The sums are in floating point, since integers would overflow for sizes that can never fit.
  struct Sums {
    double live = 0;
    double work = 0;
    double most = 0;
    double mostWithWork = 0;
  };
  std::map<const Need*, Sums> sums;
  const auto take = [&](const Step& step, const Box& box, int count) {
    const std::size_t bytes = box.sampleCount() * step.layout.sampleBytes();
    needOf(step).largestPart = std::max(needOf(step).largestPart, bytes);
    sums[&needOf(step)].live += count * (areTiles ? 1 : static_cast<double>(bytes));
  };
  std::multimap<int, const Job*> byLastReader;
  for (int number = 0; number < std::ssize(jobs_); ++number) {
    const Job& job = jobs_[number];
    if (job.isReady) continue;
    const auto takeCopies = [&](int count) {
      for (const Job::Input& input : job.inputs) {
        if (input.isCopied) take(*jobs_[input.pieces[0].job].step, input.box, count);
      }
    };
    takeCopies(1);
    Sums& own = sums[&needOf(*job.step)];
    if (&job != &jobs_.back()) {
      take(*job.step, job.box, 1);
      byLastReader.emplace(job.lastReader, &job);
      const auto work = static_cast<double>(job.step->operation->workBytes(job.step->layout.sized(job.box.size)));
      own.work = areTiles ? own.work + work : work;
    }
    for (auto& [need, sum] : sums) {
      sum.most = std::max(sum.most, sum.live);
      sum.mostWithWork = std::max(sum.mostWithWork, sum.live + sum.work);
    }
    takeCopies(-1);
    for (auto [read, end] = byLastReader.equal_range(number); read != end; ++read)
      take(*read->second->step, read->second->box, -1);
  }
  for (auto& [device, need] : needs) {
    const Sums& sum = sums[&need];
    need.bytesWithoutWork = saturated(sum.most);
    need.bytes = saturated(sum.mostWithWork);
    need.partCount = saturated(sum.most);
    need.workBytes = saturated(sum.work);
    if (areTiles) need.include(need);
  }
  return needs;
}

double Plan::samples() const {
  double count = 0;
  for (const Job& job : jobs_) count += job.isReady ? 0 : static_cast<double>(job.box.sampleCount());
  return count;
}

Tiling Tiling::choose(const GraphView& graph, const Step& step, const Box& box, bool isInOrder,
                      const std::function<std::size_t(Context&)>& room) {
  TilingSearch search{graph, step, box, room};
  Tiling current = search.tryOut(box.size);
  Tiling least = current;
  while (!current.fits()) {
    std::optional<Tiling> next = search.bestCutOf(current, isInOrder);
    if (!next || (isInOrder && !isRunOf({{}, next->size}, box))) return least;
    current = *std::move(next);
    if (current.shareOfRoom < least.shareOfRoom) least = current;
  }
  return current;
}

}  // namespace inventor_cuda::dataflow
