#include "inventor_cuda/drawing/VolumeQueue.h"

#include <Inventor/actions/SoGLRenderAction.h>

#include <algorithm>
#include <utility>

namespace inventor_cuda {
namespace {

using namespace algorithms;

/// Grows when an action that has queued volumes starts again. What an aborted traversal has left must not be trusted.
std::uint64_t traversalNumber = 0;

void countTraversal(void* /*closure*/, SoGLRenderAction* action) {
  ++traversalNumber;
  action->removePreRenderCallback(countTraversal, nullptr);
}

bool isOfTraversal(const VolumeQueue::Entry& entry, const SoGLRenderAction& action) {
  return entry.traversal == std::pair(&action, traversalNumber);
}

/// Whether no side of the first box has all of the second beyond it.
bool reaches(const PlacedVolume& first, const PlacedVolume& second) {
  const std::optional<Matrix> fromEye = inverse(first.view.toEye);
  if (!fromEye) return false;
  const Matrix toFirst = product(*fromEye, second.view.toEye);
  const Double3 half = (second.volume.last.as<double>() + Double3{1, 1, 1}) * 0.5;
  const Double3 away = movedBy(toFirst, second.volume.last.as<double>() * 0.5) - first.volume.last.as<double>() * 0.5;
  const auto isNear = [&](int axis, double distance, float last) {
    const double reach =
        std::abs(toFirst[axis][0]) * half.x + std::abs(toFirst[axis][1]) * half.y + std::abs(toFirst[axis][2]) * half.z;
    // The tiles of a mosaic only touch, within rounding, and are quicker to cast separately.
    const double own = (last + 1) / 2;
    return std::abs(distance) < reach + own - 1e-3 * std::min(reach, own);
  };
  const Float3 last = first.volume.last;
  return isNear(0, away.x, last.x) && isNear(1, away.y, last.y) && isNear(2, away.z, last.z);
}

bool overlap(const PlacedVolume& a, const PlacedVolume& b) {
  const auto frameOf = [](const Viewpoint& view) {
    return std::tie(view.projection, view.width, view.height, view.depthRange);
  };
  return frameOf(a.view) == frameOf(b.view) && reaches(a, b) && reaches(b, a);
}

void widen(ScreenRegion& region, const ScreenRegion& other) {
  if (other.isEmpty()) return;
  if (region.isEmpty()) region = other;
  const int right = std::max(region.x + region.width, other.x + other.width);
  const int top = std::max(region.y + region.height, other.y + other.height);
  region.x = std::min(region.x, other.x);
  region.y = std::min(region.y, other.y);
  region = {region.x, region.y, right - region.x, top - region.y, std::min(region.stride, other.stride)};
}

/// A projection has no depth, and goes behind the composites.
std::vector<VolumeQueue::Cast> castsOf(const std::vector<VolumeQueue::Entry>& entries) {
  std::vector<VolumeQueue::Cast> casts;
  for (const bool areComposites : {false, true}) {
    const std::size_t earlier = casts.size();
    for (const VolumeQueue::Entry& entry : entries) {
      const auto channels = entry.channels.lock();
      if (!channels || (entry.placed.volume.mode == RayMode::COMPOSITE) != areComposites) continue;
      if (casts.size() == earlier || casts.back().volumes.size() + channels->size() > mostVolumesPerCast)
        casts.emplace_back();
      PlacedVolume placed = entry.placed;
      placed.shape = static_cast<int>(casts.back().volumes.size());
      for (const RayVolume& channel : *channels) casts.back().volumes.emplace_back(placed).volume = channel;
      if (const auto bricks = entry.bricks.lock(); bricks && std::ranges::count(casts.back().bricks, bricks) == 0)
        casts.back().bricks.push_back(bricks);
      if (entry.number != 0) casts.back().members.push_back(entry.number);
      ScreenRegion region = entry.placed.region();
      region.stride = entry.stride;
      widen(casts.back().region, region);
    }
  }
  return casts;
}

}  // namespace

void VolumeQueue::add(SoGLRenderAction& action, Entry entry) {
  // Entries that are left over belong to an earlier frame that was aborted.
  if (std::exchange(isDrawing_, false) || (!entries_.empty() && entry.place.indices <= entries_.back().place.indices))
    entries_.clear();
  entry.number = ++count_;
  entry.traversal = {&action, traversalNumber};
  action.addPreRenderCallback(countTraversal, nullptr);
  entries_.push_back(std::move(entry));
}

std::vector<VolumeQueue::Cast> VolumeQueue::take(Entry own) {
  const auto queued = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.place.indices == own.place.indices && entry.channels.lock() == own.channels.lock();
  });
  if (queued == entries_.end()) return castsOf({own});
  isDrawing_ = true;
  const bool isDrawn = queued->isDrawn;
  own.number = queued->number;
  entries_.erase(queued);
  if (isDrawn) return {};
  std::vector<Entry> joined{std::move(own)};
  for (std::size_t index = 0; index < joined.size(); ++index) {
    for (Entry& other : entries_) {
      // After a change in the scene, the array that labels are read from may be gone.
      if (other.isDrawn || other.place.rootId != joined[0].place.rootId || !overlap(joined[index].placed, other.placed))
        continue;
      other.isDrawn = true;
      joined.push_back(other);
    }
  }
  // The farthest volume comes first, in case they need several casts.
  std::ranges::stable_sort(joined, {}, [](const Entry& entry) { return entry.placed.middle().z; });
  return castsOf(joined);
}

std::vector<VolumeQueue::Cast> VolumeQueue::foresee(SoGLRenderAction& action, const std::array<int, 4>& viewport,
                                                    std::size_t most) const {
  VolumeQueue later = *this;
  std::erase_if(later.entries_, [&, rootId = ScenePlace(action).rootId](const Entry& entry) {
    return !isOfTraversal(entry, action) || entry.place.rootId != rootId;
  });
  std::vector<Entry> order = later.entries_;
  std::ranges::stable_sort(order, {},
                           [](const Entry& entry) { return entry.isSorted ? entry.placed.middle().z : HUGE_VAL; });
  std::vector<Cast> casts;
  for (const Entry& entry : order) {
    if (casts.size() == most) break;
    for (Cast& cast : later.take(entry)) {
      if (entry.viewport == viewport && cast.bricks.empty() && !cast.region.isEmpty() && casts.size() < most)
        casts.push_back(std::move(cast));
    }
  }
  return casts;
}

bool VolumeQueue::expectsPass(const SoGLRenderAction& action) const {
  return !isDrawing_ && !entries_.empty() && isOfTraversal(entries_.back(), action);
}

}  // namespace inventor_cuda
