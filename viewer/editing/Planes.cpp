#include "editing/Planes.h"

#include <Inventor/actions/SoSearchAction.h>
#include <Inventor/fields/SoSFPlane.h>
#include <Inventor/nodes/SoClipPlane.h>
#include <inventor_cuda/SoCudaSlice.h>
#include <inventor_cuda/toolkit/rendering/SceneQueries.h>
#include <inventor_cuda/toolkit/scene/FieldEdits.h>
#include <inventor_cuda/toolkit/views/Layouts.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "Toolkit.h"
#include "editing/Arrays.h"

namespace viewer {
namespace {

/// The points where the plane crosses the box's edges, in order around the cut.
std::vector<SbVec3f> cutThrough(const std::array<SbVec3f, 8>& corners, const SbPlane& plane) {
  std::vector<SbVec3f> points;
  SbVec3f sum(0, 0, 0);
  for (int from = 0; from < 8; ++from) {
    for (const int axisBit : {1, 2, 4}) {
      const float start = plane.getDistance(corners[from]);
      const float end = plane.getDistance(corners[from | axisBit]);
      if ((start < 0) == (end < 0)) continue;
      points.push_back(corners[from] + (corners[from | axisBit] - corners[from]) * (start / (start - end)));
      sum += points.back();
    }
  }
  if (points.size() < 3) return {};
  const SbVec3f centre = sum / static_cast<float>(points.size());
  const SbVec3f across = points[0] - centre;
  const SbVec3f up = plane.getNormal().cross(across);
  std::ranges::sort(points, {}, [&](const SbVec3f& point) {
    return std::atan2((point - centre).dot(up), (point - centre).dot(across));
  });
  return points;
}

FieldEdit settingOf(const SbPlane& plane) {
  SoSFPlane field;
  field = plane;
  return {"plane", textOf(field, 0)};
}

}  // namespace

std::optional<SbVec2f> placeOnScreen(const SbViewVolume& view, const SbVec3f& world) {
  const bool isAhead = (world - view.getProjectionPoint()).dot(view.getProjectionDirection()) > 0;
  if (!isAhead && view.getProjectionType() == SbViewVolume::PERSPECTIVE) return std::nullopt;
  SbVec3f place;
  view.projectToScreen(world, place);
  return std::isfinite(place[0] + place[1]) ? std::optional(SbVec2f(place[0], 1 - place[1])) : std::nullopt;
}

std::vector<Plane> Plane::allOn(const Stage& stage) {
  std::vector<Plane> planes;
  for (const SoType type : {SoCudaSlice::getClassTypeId(), SoClipPlane::getClassTypeId()}) {
    SoSearchAction search;
    search.setType(type);
    search.setInterest(SoSearchAction::ALL);
    search.apply(&stage.root());
    for (int index = 0; index < search.getPaths().getLength(); ++index) {
      SoPath* const path = search.getPaths()[index];
      const SbMatrix toWorld = toWorldAt(*path, stage.size());
      if (toWorld.det3() == 0) continue;
      SoNode& node = *path->getTail();
      Plane plane(node, stage.viewVolume(), toWorld);
      const auto* clip = dynamic_cast<const SoClipPlane*>(&node);
      if (SbXfBox3f box = clip && clip->on.getValue() ? stage.worldBounds() : SbXfBox3f(); clip && !box.isEmpty()) {
        box.transform(toWorld.inverse());
        plane.corners_ = cornersOf(box);
        plane.takePlane(clip->plane.getValue());
      } else if (!plane.takeSlice(node)) {
        continue;
      }
      if (!plane.outline_.empty()) planes.push_back(std::move(plane));
    }
  }
  return planes;
}

Plane::Plane(SoNode& node, const SbViewVolume& view, const SbMatrix& toWorld)
    : id_(idOf(&node)), view_(view), toWorld_(toWorld) {}

bool Plane::takeSlice(SoNode& node) {
  auto* slice = dynamic_cast<SoCudaSlice*>(&node);
  SoCudaNode* const input = slice ? firstInputOf(*slice) : nullptr;
  const std::optional<inventor_cuda::Layout> layout = input ? layoutOf(*input) : std::nullopt;
  if (!layout || slice->like.getValue() || slice->getError()) return false;
  const auto countAlong = [&](int axis) { return static_cast<float>(layout->dimensions[axis]); };
  const SbVec3f half(0.5F, 0.5F, 0.5F);
  const SbMatrix fromIndices = toWorldOf(*layout);
  SbXfBox3f box(-half, SbVec3f(countAlong(0), countAlong(1), countAlong(2)) - half);
  box.setTransform(fromIndices);
  corners_ = cornersOf(box);
  if (inventor_cuda::isSet(slice->plane)) {
    takePlane(slice->plane.getValue());
    return true;
  }

  const int axis = slice->axis.getValue();
  const float index = inventor_cuda::isSet(slice->index) ? static_cast<float>(slice->index.getValue())
                                                         : std::floor(countAlong(axis) / 2);
  SbVec3f along(0, 0, 0);
  along[axis] = 1;
  SbPlane plane(along, index);
  plane.transform(fromIndices);
  takePlane(plane);
  goesByIndex_ = true;
  position_ = index;
  first_ = 0;
  last_ = countAlong(axis) - 1;
  fromIndices.multDirMatrix(along, stride_);
  return last_ > 0;
}

void Plane::takePlane(const SbPlane& plane) {
  stride_ = plane.getNormal();
  const auto [low, high] =
      std::ranges::minmax(corners_, {}, [&](const SbVec3f& corner) { return corner.dot(stride_); });
  // At the very end the plane would cut nothing, and have no handle to drag it back.
  const float inset = (high - low).dot(stride_) / 1000;
  first_ = low.dot(stride_) + inset;
  last_ = high.dot(stride_) - inset;
  position_ = std::min(std::max(plane.getDistanceFromOrigin(), first_), last_);
  plane_ = SbPlane(stride_, position_);
  outline_ = cutThrough(corners_, plane_);
}

SbVec3f Plane::inWorld(const SbVec3f& point) const {
  SbVec3f world;
  toWorld_.multVecMatrix(point, world);
  return world;
}

SbVec3f Plane::centre() const {
  SbVec3f sum(0, 0, 0);
  for (const SbVec3f& point : outline_) sum += point;
  return sum / static_cast<float>(outline_.size());
}

/// The tip of the normal, on the side that faces the eye.
SbVec3f Plane::tip() const {
  const SbVec3f normal = plane_.getNormal() * (corners_[7] - corners_[0]).length() / 5;
  const bool pointsAway = (inWorld(centre() + normal) - inWorld(centre())).dot(view_.getProjectionDirection()) > 0;
  return centre() + (pointsAway ? -normal : normal);
}

std::optional<PlaneHandle> Plane::handle() const {
  const std::optional<SbVec2f> middle = placeOnScreen(view_, inWorld(centre()));
  if (!middle) return std::nullopt;
  PlaneHandle handle{id_, {}, *middle, *middle, placeOnScreen(view_, inWorld(tip())).value_or(*middle)};
  for (const SbVec3f& point : outline_) {
    if (const std::optional<SbVec2f> place = placeOnScreen(view_, inWorld(point))) handle.outline.push_back(*place);
  }
  if (handle.outline.size() < outline_.size()) handle.outline.clear();
  if (handle.outline.empty()) return handle;
  // The knob lies towards a corner, since planes often share their centres. It stays inside the picture.
  const auto isInPicture = [](const SbVec2f& place) {
    return std::abs(place[0] - 0.5F) < 0.47F && std::abs(place[1] - 0.5F) < 0.47F;
  };
  std::vector<SbVec2f> corners = handle.outline;
  std::ranges::sort(corners, {}, [](const SbVec2f& place) { return place[1]; });
  for (const float part : {0.9F, 0.7F, 0.5F, 0.3F, 0.1F}) {
    for (const SbVec2f& corner : corners) {
      handle.knob = *middle + (corner - *middle) * part;
      if (isInPicture(handle.knob)) return handle;
    }
  }
  return handle;
}

FieldEdit Plane::pushed(const SbVec2f& drag) const {
  const SbVec2f aspect(view_.getWidth() / view_.getHeight(), 1);
  const auto inHeights = [&](const SbVec2f& move) { return SbVec2f(move[0] * aspect[0], move[1]); };
  const float probe = (last_ - first_) / 16;
  const SbVec3f from = inWorld(centre());
  const SbVec3f to = inWorld(centre() + stride_ * probe);
  const std::optional<SbVec2f> start = placeOnScreen(view_, from);
  const std::optional<SbVec2f> end = placeOnScreen(view_, to);
  const float towardsEye = -(to - from).dot(view_.getProjectionDirection()) / (to - from).length();
  // A plane seen face on has no direction of motion in the picture. Then a drag downwards brings it nearer.
  if (!start || !end || std::abs(towardsEye) > 0.95F)
    return movedTo(position_ + std::copysign(last_ - first_, towardsEye) * drag[1] * 1.5F);
  const SbVec2f way = inHeights(*end - *start);
  return movedTo(position_ + probe * inHeights(drag).dot(way) / std::max(way.sqrLength(), 1e-12F));
}

FieldEdit Plane::stepped(int steps) const {
  return movedTo(position_ + static_cast<float>(steps) * (goesByIndex_ ? 1 : (last_ - first_) / 100));
}

FieldEdit Plane::movedTo(float position) const {
  position = std::min(std::max(position, first_), last_);
  return goesByIndex_ ? FieldEdit{"index", std::to_string(std::lround(position))}
                      : settingOf(SbPlane(plane_.getNormal(), position));
}

FieldEdit Plane::tilted(const SbVec2f& drag) const {
  const SbVec3f up = view_.getViewUp();
  const SbVec3f right = view_.getProjectionDirection().cross(up);
  constexpr float turn = std::numbers::pi_v<float> * 1.5F;
  const SbRotation rotation =
      SbRotation(up, turn * drag[0] * view_.getWidth() / view_.getHeight()) * SbRotation(right, turn * drag[1]);
  SbPlane plane = plane_;
  plane.transform(toWorld_);
  SbVec3f normal;
  rotation.multVec(plane.getNormal(), normal);
  plane = SbPlane(normal, inWorld(centre()));
  plane.transform(toWorld_.inverse());
  return settingOf(plane);
}

}  // namespace viewer
