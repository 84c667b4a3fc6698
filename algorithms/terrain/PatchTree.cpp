#include "algorithms/terrain/PatchTree.h"

#include <algorithm>
#include <span>

namespace inventor_cuda::algorithms {
namespace {

double highestIn(const Vector4& plane, Double3 low, Double3 high) {
  return algorithms::dot(
      plane, Vector4{plane[0] > 0 ? high.x : low.x, plane[1] > 0 ? high.y : low.y, plane[2] > 0 ? high.z : low.z, 1});
}

double lowestIn(const Vector4& plane, Double3 low, Double3 high) {
  return -highestIn({-plane[0], -plane[1], -plane[2], -plane[3]}, low, high);
}

struct Neighbour {
  Patch::Side side;
  int x;
  int y;
};
constexpr std::array<Neighbour, 4> patchNeighbours{
    {{Patch::LEFT, -1, 0}, {Patch::RIGHT, 1, 0}, {Patch::BOTTOM, 0, -1}, {Patch::TOP, 0, 1}}};

}  // namespace

GridView::GridView(const Viewpoint& view)
    : walls_(view.clipPlanes),
      depthRow_(view.toEye[2]),
      leastDivisor_(view.projection[3][3] - view.projection[3][2] * view.distanceAt(-1)) {
  const Matrix toClip = product(view.projection, view.toEye);
  divisor_ = toClip[3];
  for (int wall = 0; wall < 6; ++wall) {
    Vector4 plane{0, 0, 0, 1};
    plane[wall / 2] = wall % 2 == 0 ? 1 : -1;
    walls_.push_back(planeBefore(toClip, plane));
  }
  const double focus =
      std::max(std::abs(view.projection[0][0]) * view.width, std::abs(view.projection[1][1]) * view.height) / 2;
  steps_ = view.spacing().as<double>() * focus;
}

bool GridView::sees(Double3 low, Double3 high) const {
  return std::ranges::all_of(walls_, [&](const Vector4& wall) { return highestIn(wall, low, high) >= 0; });
}

bool GridView::seesAllOf(Double3 low, Double3 high) const {
  return std::ranges::all_of(walls_, [&](const Vector4& wall) { return lowestIn(wall, low, high) >= 0; });
}

Double3 GridView::pixelsOfSteps(Double3 low, Double3 high) const {
  return steps_ * (1 / std::max(lowestIn(divisor_, low, high), leastDivisor_));
}

bool PatchTree::exists(const Place& place) const {
  return place.x >= 0 && place.y >= 0 && place.x < levels_[place.level].columns && place.y < levels_[place.level].rows;
}

std::size_t PatchTree::indexOf(const Place& place) const {
  const Level& level = levels_[place.level];
  return level.first + static_cast<std::size_t>(place.y) * level.columns + place.x;
}

inline std::pair<Double3, Double3> PatchTree::boxOf(const Place& place) const {
  const Node& node = nodes_[indexOf(place.level > 0 ? place : Place{1, place.x / 2, place.y / 2})];
  const double side = static_cast<double>(patchCells) * place.stride();
  return {{place.x * side, place.y * side, node.low},
          {std::min<double>((place.x + 1) * side, cells_[0]), std::min<double>((place.y + 1) * side, cells_[1]),
           node.high}};
}

template <class Visit>
void PatchTree::forEachChild(const Place& place, const Visit& visit) const {
  for (int child = 0; child < 4; ++child) {
    if (const Place own{place.level - 1, 2 * place.x + child % 2, 2 * place.y + child / 2}; exists(own)) visit(own);
  }
}

void PatchTree::build(Stream stream, const Heights& heights, Buffer& work) {
  cells_ = {static_cast<int>(heights.vertices.size[0] - 1), static_cast<int>(heights.vertices.size[1] - 1)};
  levels_.clear();
  std::size_t count = 0;
  for (int side = patchCells; levels_.size() < 2 || side / 2 < std::ranges::max(cells_); side *= 2) {
    const Level& level =
        levels_.emplace_back(Level{divideRoundingUp(cells_[0], side), divideRoundingUp(cells_[1], side), count});
    if (side > patchCells) count += static_cast<std::size_t>(level.columns) * level.rows;
  }
  std::vector<PatchSurvey> surveys(count);
  auto* const onDevice = work.reserveFor<PatchSurvey>(stream.context(), std::ssize(surveys));
  stream.context().zero(stream.handle(), onDevice, std::span(surveys).size_bytes());
  for (int level = 1; level < std::ssize(levels_); ++level)
    surveyPatches(stream, heights, level, levels_[level].columns, levels_[level].rows, onDevice + levels_[level].first);
  stream.download(surveys.data(), onDevice, std::span(surveys).size_bytes());

  nodes_.resize(count);
  for (Place place{1, 0, 0}; place.level < std::ssize(levels_); ++place.level) {
    for (place.y = 0; place.y < levels_[place.level].rows; ++place.y) {
      for (place.x = 0; exists(place); ++place.x) {
        const auto [negatedLow, high, error, hasHole] = surveys[indexOf(place)];
        Node node{-PatchSurvey::numberOf(negatedLow), PatchSurvey::numberOf(high), hasHole != 0 ? INFINITY : 0};
        const auto add = [&](const Place& child) {
          const Node& own = nodes_[indexOf(child)];
          node = {std::min(node.low, own.low), std::max(node.high, own.high), std::max(node.error, own.error)};
        };
        if (place.level > 1) forEachChild(place, add);
        node.error += PatchSurvey::numberOf(error);
        nodes_[indexOf(place)] = node;
      }
      place.x = 0;
    }
  }
}

void PatchTree::choose(const GridView& view, double tolerance, const Seams& seams, std::vector<Patch>& patches) {
  const Place top{static_cast<int>(levels_.size()) - 1, 0, 0};
  isSplit_.assign(nodes_.size(), false);
  refine(top, view, tolerance, false);
  chosen_.clear();
  collect(top, view, tolerance, seams, false);
  std::ranges::stable_sort(chosen_, {}, &std::pair<float, Patch>::first);
  patches.clear();
  for (const auto& [distance, patch] : chosen_) patches.push_back(patch);
}

void PatchTree::refine(const Place& place, const GridView& view, double tolerance, bool isAllSeen) {
  if (place.level <= 0) return;
  const Node& node = nodes_[indexOf(place)];
  const auto [low, high] = boxOf(place);
  if (node.isEmpty() || !(isAllSeen || view.sees(low, high))) return;
  const Double3 pixels = view.pixelsOfSteps(low, high);
  if (std::max(pixels.x, pixels.y) * place.stride() <= 1 ||
      (std::isfinite(node.error) && node.error * pixels.z <= tolerance))
    return;
  split(place);
  isAllSeen = isAllSeen || view.seesAllOf(low, high);
  forEachChild(place, [&](const Place& child) { refine(child, view, tolerance, isAllSeen); });
}

void PatchTree::split(const Place& place) {
  if (isSplit_[indexOf(place)]) return;
  isSplit_[indexOf(place)] = true;
  for (const auto& [side, x, y] : patchNeighbours) {
    if (exists({place.level, place.x + x, place.y + y})) split({place.level + 1, (place.x + x) / 2, (place.y + y) / 2});
  }
  if (place.level + 1 < std::ssize(levels_)) split({place.level + 1, place.x / 2, place.y / 2});
}

void PatchTree::collect(const Place& place, const GridView& view, double tolerance, const Seams& seams,
                        bool isAllSeen) {
  const auto [low, high] = boxOf(place);
  if (!(low.z <= high.z) || !(isAllSeen || view.sees(low, high))) return;
  if (place.level > 0 && isSplit_[indexOf(place)]) {
    isAllSeen = isAllSeen || view.seesAllOf(low, high);
    return forEachChild(place, [&](const Place& child) { collect(child, view, tolerance, seams, isAllSeen); });
  }

  int coarserSides = 0;
  int outerSides = 0;
  for (const auto& [side, x, y] : patchNeighbours) {
    if (!exists({place.level, place.x + x, place.y + y})) {
      outerSides |= side;
    } else if (!isSplit_[indexOf({place.level + 1, (place.x + x) / 2, (place.y + y) / 2})]) {
      coarserSides |= side;
    }
  }
  Patch patch{static_cast<float>(low.x), static_cast<float>(low.y), static_cast<float>(place.stride()),
              static_cast<float>(coarserSides)};
  const auto distance = static_cast<float>(view.distanceOf((low + high) * 0.5));
  chosen_.emplace_back(distance, patch);
  for (int side = 0; side < 4; ++side) {
    const std::optional<float>& gap = seams.at(side);
    if (!gap || (outerSides >> side & 1) == 0) continue;
    const Double3 pixels = view.pixelsOfSteps(low, high);
    patch.skirtSide = static_cast<float>(1 << side);
    // Either surface may be off by the tolerance.
    patch.skirtDrop = *gap + static_cast<float>(std::min(2 * tolerance / pixels.z, 1e30));
    patch.skirtReach = static_cast<float>(std::min(0.5 / (side < 2 ? pixels.x : pixels.y), 1.0));
    chosen_.emplace_back(distance, patch);
  }
}

}  // namespace inventor_cuda::algorithms
