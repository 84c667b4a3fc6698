#include <Inventor/nodes/SoOrthographicCamera.h>
#include <Inventor/nodes/SoPerspectiveCamera.h>
#include <inventor_cuda/toolkit/rendering/Cameras.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace inventor_cuda::toolkit {
namespace {

SbVec3f fromCamera(const SoCamera& camera, const SbVec3f& vector) {
  SbVec3f turned;
  camera.orientation.getValue().multVec(vector, turned);
  return turned;
}

SbVec3f toFocalPoint(const SoCamera& camera) { return fromCamera(camera, {0, 0, -camera.focalDistance.getValue()}); }

}  // namespace

float focalHeight(const SoCamera& camera) {
  const SbViewVolume volume = camera.getViewVolume(1);
  return volume.getHeight() * (isOrthographic(camera) ? 1 : camera.focalDistance.getValue() / volume.getNearDist());
}

SbVec3f verticalOf(const SoCamera& camera) { return fromCamera(camera, {0, 1, 0}).getClosestAxis(); }

void orbit(SoCamera& camera, const SbVec2f& drag, const SbVec3f& vertical) {
  const SbVec3f focalPoint = camera.position.getValue() + toFocalPoint(camera);
  const SbVec2f angles = drag * std::numbers::pi_v<float>;
  const bool isUpsideDown = fromCamera(camera, {0, 1, 0}).dot(vertical) < 0;
  camera.orientation = SbRotation({1, 0, 0}, angles[1]) * camera.orientation.getValue() *
                       SbRotation(vertical, isUpsideDown ? angles[0] : -angles[0]);
  camera.position = focalPoint - toFocalPoint(camera);
}

void pan(SoCamera& camera, const SbVec2f& drag) {
  camera.position = camera.position.getValue() - fromCamera(camera, SbVec3f(drag[0], drag[1], 0) * focalHeight(camera));
}

void zoom(SoCamera& camera, float factor) {
  if (isOrthographic(camera)) return camera.scaleHeight(1 / factor);
  camera.position = camera.position.getValue() + toFocalPoint(camera) * (1 - 1 / factor);
  camera.focalDistance = camera.focalDistance.getValue() / factor;
}

bool isOrthographic(const SoCamera& camera) { return camera.isOfType(SoOrthographicCamera::getClassTypeId()); }

bool haveSameView(const SoCamera& one, const SoCamera& other) {
  return one.getTypeId() == other.getTypeId() && one.position == other.position &&
         one.orientation == other.orientation && (!isOrthographic(one) || focalHeight(one) == focalHeight(other));
}

void matchView(SoCamera& camera, const SoCamera& model) {
  if (auto* orthographic = dynamic_cast<SoOrthographicCamera*>(&camera)) {
    orthographic->height = focalHeight(model);
    camera.focalDistance = model.focalDistance;
  } else {
    const SbViewVolume volume = camera.getViewVolume(1);
    camera.focalDistance = focalHeight(model) * volume.getNearDist() / volume.getHeight();
  }
  camera.orientation = model.orientation;
  camera.position = model.position.getValue() + toFocalPoint(model) - toFocalPoint(camera);
}

namespace {

/// Sets a field without notification: a value that is derived from the view must not cause another redraw.
template <class Field, class Value>
void setQuietly(Field& field, const Value& value) {
  const SbBool notified = field.enableNotify(FALSE);
  field = value;
  field.enableNotify(notified);
}

/// The corners as the camera sees them: it is at the origin and looks down -z.
std::array<SbVec3f, 8> cornersSeenBy(const SoCamera& camera, const SbXfBox3f& box) {
  const SbRotation toCamera = camera.orientation.getValue().inverse();
  std::array<SbVec3f, 8> corners = cornersOf(box);
  for (SbVec3f& corner : corners) toCamera.multVec(corner - camera.position.getValue(), corner);
  return corners;
}

/// `offsets` lead from the centre to what must show, along the camera's axes.
void viewAround(SoCamera& camera, const SbVec3f& centre, const std::vector<SbVec3f>& offsets, const PictureRoom& room) {
  // In Coin a camera's height is that of the viewport's shorter side.
  const float margin = room.hasAxes ? 1.3F : 1.06F;
  const float shorter = std::min(room.size[0], room.size[1]);
  const float legendWidth = room.hasLegend ? std::max(static_cast<float>(room.size[1]) / 9, 80.0F) : 0;
  const float width = std::max(static_cast<float>(room.size[0]) - 2 * legendWidth, shorter / 2);
  auto* perspective = dynamic_cast<SoPerspectiveCamera*>(&camera);
  const float slope = perspective ? std::tan(perspective->heightAngle.getValue() / 2) : 1;
  float halfHeight = 0;
  float distance = 0;
  for (const SbVec3f& corner : offsets) {
    const float needed = margin * shorter *
                         std::max(std::abs(corner[0]) / width, std::abs(corner[1]) / static_cast<float>(room.size[1]));
    halfHeight = std::max(halfHeight, needed);
    distance = std::max({distance, corner[2] + needed / slope, margin * corner.length()});
  }
  if (!(distance > 0)) distance = halfHeight = 1;
  if (auto* orthographic = dynamic_cast<SoOrthographicCamera*>(&camera)) orthographic->height = 2 * halfHeight;
  SbVec3f backwards;
  camera.orientation.getValue().multVec({0, 0, distance}, backwards);
  camera.position = centre + backwards;
  camera.focalDistance = distance;
}

}  // namespace

std::array<SbVec3f, 8> cornersOf(const SbXfBox3f& box) {
  const SbBox3f& local = box;
  std::array<SbVec3f, 8> corners;
  for (int index = 0; index < 8; ++index) {
    SbVec3f corner;
    for (int axis = 0; axis < 3; ++axis)
      corner[axis] = ((index >> axis & 1) != 0 ? local.getMax() : local.getMin())[axis];
    box.getTransform().multVecMatrix(corner, corners[index]);
  }
  return corners;
}

int axisThatShows(const SbBox3f& box) {
  constexpr float thinness = 1e-4F;
  const SbVec3f size = box.isEmpty() ? SbVec3f(0, 0, 0) : box.getSize();
  for (const int axis : {0, 1}) {
    if (size[axis] < thinness * std::min(size[1 - axis], size[2])) return axis;
  }
  return 2;
}

void showBox(SoCamera& camera, const SbXfBox3f& box, const PictureRoom& room) {
  // A camera that is not finite would never come back, and could not be saved.
  if (box.isEmpty() || !std::isfinite(box.project().getSize().length() + box.getCenter().length())) return;
  camera.position = box.getCenter();
  const std::array<SbVec3f, 8> corners = cornersSeenBy(camera, box);
  viewAround(camera, box.getCenter(), {corners.begin(), corners.end()}, room);
}

bool showPoints(SoCamera& camera, std::vector<SbVec3f> points, const PictureRoom& room) {
  SbBox3f box;
  for (const SbVec3f& point : points) box.extendBy(point);
  if (box.isEmpty() || box.getSize().length() == 0) return false;
  const SbRotation toCamera = camera.orientation.getValue().inverse();
  // The points are only a sample of the data, so leave a margin.
  constexpr float margin = 1.05F;
  for (SbVec3f& point : points) toCamera.multVec((point - box.getCenter()) * margin, point);
  viewAround(camera, box.getCenter(), points, room);
  return true;
}

void makeRoomToTurn(SoCamera& camera, const SbXfBox3f& box, const PictureRoom& room) {
  constexpr int views = 24;
  std::vector<SbVec3f> points;
  for (int view = 0; view < views && !box.isEmpty(); ++view) {
    const SbRotation turn(verticalOf(camera), 2 * std::numbers::pi_v<float> * static_cast<float>(view) / views);
    for (SbVec3f corner : cornersOf(box)) {
      turn.multVec(corner - box.getCenter(), corner);
      points.push_back(box.getCenter() + corner);
    }
  }
  showPoints(camera, points, room);
}

void fitClippingPlanes(SoCamera& camera, const SbXfBox3f& box) {
  if (box.isEmpty()) return;
  const auto [farthest, nearest] =
      std::ranges::minmax(cornersSeenBy(camera, box), {}, [](const SbVec3f& corner) { return corner[2]; });
  const float slack = 0.01F * std::max({nearest.length(), farthest.length(), 1e-30F});
  const float far = slack - farthest[2];
  const float near = -nearest[2] - slack;
  if (!std::isfinite(far - near) || (!isOrthographic(camera) && far <= 0)) return;
  // A near plane that came closer would leave the depth buffer no precision.
  constexpr float widestDepthRatio = 4096;
  // But a stray point far behind must not push the near plane past the focal point.
  const float nearestShown = std::max(camera.focalDistance.getValue() / 16, far / widestDepthRatio / 256);
  setQuietly(camera.nearDistance,
             isOrthographic(camera) ? near : std::max(near, std::min(far / widestDepthRatio, nearestShown)));
  setQuietly(camera.farDistance, far);
}

}  // namespace inventor_cuda::toolkit
