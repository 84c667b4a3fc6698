#include "graphics/Stage.h"

#include <Inventor/SoFullPath.h>
#include <Inventor/VRMLnodes/SoVRMLLight.h>
#include <Inventor/VRMLnodes/SoVRMLViewpoint.h>
#include <Inventor/actions/SoGetBoundingBoxAction.h>
#include <Inventor/actions/SoGetMatrixAction.h>
#include <Inventor/actions/SoSearchAction.h>
#include <Inventor/nodekits/SoBaseKit.h>
#include <Inventor/nodes/SoDirectionalLight.h>
#include <Inventor/nodes/SoOrthographicCamera.h>
#include <Inventor/nodes/SoPerspectiveCamera.h>
#include <Inventor/nodes/SoText2.h>
#include <inventor_cuda/SoCudaVolume.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "Failure.h"
#include "graphics/CameraMoves.h"

namespace viewer {
namespace {

constexpr float usualComplexity = 0.5F;

Ref<SoPath> findFirst(SoNode& root, const SoType& type) {
  const SbBool searchedKits = SoBaseKit::isSearchingChildren();
  SoBaseKit::setSearchingChildren(TRUE);
  SoSearchAction search;
  search.setType(type);
  search.apply(&root);
  SoBaseKit::setSearchingChildren(searchedKits);
  return Ref<SoPath>(search.getPath());
}

/// Inside a node kit too. Coin's way to that is a cast which the language does not allow.
__attribute__((no_sanitize("vptr"))) SoNode* tailOf(SoPath& path) { return static_cast<SoFullPath&>(path).getTail(); }

/// What follows from the view needs no frame of its own.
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

/// z, unless the box is a sheet that would be seen edge on from there.
int axisThatShows(const SbBox3f& box) {
  constexpr float thinness = 1e-4F;
  const SbVec3f size = box.isEmpty() ? SbVec3f(0, 0, 0) : box.getSize();
  for (const int axis : {0, 1}) {
    if (size[axis] < thinness * std::min(size[1 - axis], size[2])) return axis;
  }
  return 2;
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

Stage::Stage(SoNode& scene, const Options& options, Framing framing)
    : root_(new SoSeparator),
      scene_(&scene),
      ownCamera_(new SoGroup),
      headlightSwitch_(new SoSwitch),
      complexity_(new SoComplexity),
      size_(options.size),
      background_(options.background),
      framing_(std::move(framing)),
      firstAxis_(options.viewAxis) {
  root_->renderCaching = SoSeparator::OFF;
  // It comes before any camera, and so is fixed to the eye. From a little above and to the left, it shows relief that a
  // light on the line of sight would flatten.
  auto* headlight = new SoDirectionalLight;
  headlight->direction.setValue(0.25F, -0.3F, -1);
  headlightSwitch_->addChild(headlight);
  for (SoNode* child : std::array<SoNode*, 4>{headlightSwitch_, ownCamera_, complexity_, scene_})
    root_->addChild(child);
  adaptToScene();
  frame();
}

void Stage::adaptToScene() {
  ownCamera_->removeAllChildren();
  if (!findFirst(*scene_, SoCamera::getClassTypeId()))
    ownCamera_->addChild(!camera_ ? new SoPerspectiveCamera : camera_.get());
  cameraPath_ = findFirst(*root_, SoCamera::getClassTypeId());
  if (tailOf(*cameraPath_) != camera_.get()) swappedOut_.reset();
  camera_ = Ref(static_cast<SoCamera*>(tailOf(*cameraPath_)));
  const bool isLit = findFirst(*scene_, SoLight::getClassTypeId()) || findFirst(*scene_, SoVRMLLight::getClassTypeId());
  headlightSwitch_->whichChild = isLit ? SO_SWITCH_NONE : SO_SWITCH_ALL;
  hasVolume_ = findFirst(*scene_, SoCudaVolume::getClassTypeId()) != nullptr;
}

void Stage::frame() {
  if (firstAxis_) {
    viewAlong(*firstAxis_);
  } else if (ownsCamera() && !adoptViewpoint()) {
    const bool isUnframed = framing_.orientation == SbRotation::identity();
    camera_->orientation = isUnframed ? viewAlongAxis(axisThatShows(bounds().project())) : framing_.orientation;
    focusOn(framing_.focus);
  }
  home_ = Ref(static_cast<SoCamera*>(camera_->copy()));
  vertical_ = verticalOf(*camera_);
}

void Stage::reframe() {
  if (haveSameView(*camera_, *home_)) frame();
}

bool Stage::adoptViewpoint() {
  const Ref<SoPath> path = findFirst(*scene_, SoVRMLViewpoint::getClassTypeId());
  if (!path) return false;
  const auto& viewpoint = *static_cast<SoVRMLViewpoint*>(tailOf(*path));
  SoGetMatrixAction toWorld{SbViewportRegion(size_)};
  toWorld.apply(path.get());
  SbVec3f position;
  toWorld.getMatrix().multVecMatrix(viewpoint.position.getValue(), position);
  SbVec3f translation;
  SbVec3f scale;
  SbRotation rotation;
  SbRotation scaleOrientation;
  toWorld.getMatrix().getTransform(translation, rotation, scale, scaleOrientation);
  camera_->position = position;
  camera_->orientation = viewpoint.orientation.getValue() * rotation;
  if (auto* perspective = dynamic_cast<SoPerspectiveCamera*>(camera_.get()))
    perspective->heightAngle = viewpoint.fieldOfView.getValue();
  if (const SbXfBox3f box = bounds(); !box.isEmpty()) camera_->focalDistance = (box.getCenter() - position).length();
  return true;
}

void Stage::setOrthographic(bool wantsOrthographic) {
  if (wantsOrthographic == isOrthographic(*camera_)) return;
  auto* parent = dynamic_cast<SoGroup*>(cameraPath_->getNodeFromTail(1));
  if (!parent || cameraPath_->getTail() != camera_.get())
    throw Failure("the scene's camera is not in a group, so it cannot be replaced");
  if (!swappedOut_)
    swappedOut_ = Ref(wantsOrthographic ? static_cast<SoCamera*>(new SoOrthographicCamera) : new SoPerspectiveCamera);
  swappedOut_->setName(camera_->getName());
  matchView(*swappedOut_, *camera_);
  parent->replaceChild(camera_.get(), swappedOut_.get());
  std::swap(camera_, swappedOut_);
  adaptToScene();
}

void Stage::takeViewOf(const SoCamera& other) {
  setOrthographic(isOrthographic(other));
  if (other.getTypeId() == camera_->getTypeId()) camera_->copyFieldValues(&other);
  camera_->touch();
}

void Stage::viewHome() {
  takeViewOf(*home_);
  vertical_ = verticalOf(*camera_);
}

void Stage::keepViewOf(const Stage& earlier) {
  const bool hasMoved = !haveSameView(*earlier.camera_, *earlier.home_);
  if (!hasMoved && (!ownsCamera() || earlier.isEmpty())) return;
  takeViewOf(*earlier.camera_);
  vertical_ = earlier.vertical_;
}

SbViewVolume Stage::viewVolume() const {
  // Coin 4.0.0's own call for this leaves the aspect out.
  const float aspect = SbViewportRegion(size_).getViewportAspectRatio();
  const bool adjusts = camera_->viewportMapping.getValue() == SoCamera::ADJUST_CAMERA;
  SbViewVolume volume = camera_->getViewVolume(adjusts ? aspect : 0);
  if (adjusts && aspect < 1) volume.scale(1 / aspect);
  volume.transform(cameraParentToWorld());
  return volume;
}

void Stage::draw(const SbVec2s& size) {
  size_ = size;
  fitClippingPlanes();
  const auto start = std::chrono::steady_clock::now();
  renderer_.draw(*root_, size, background_);
  if (complexity_->value.getValue() == usualComplexity)
    fullFrameSeconds_ = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void Stage::setHurried(bool isHurried) {
  // These draw a quarter, a ninth and a sixteenth of the rays.
  constexpr std::array complexities{usualComplexity, 0.4F, 0.25F, 0.1F};
  constexpr std::array slowFrames{0.06, 0.25, 0.8};
  const auto steps = std::ranges::count_if(
      slowFrames, [&](double slow) { return isHurried && hasVolume_ && fullFrameSeconds_ > slow; });
  if (complexity_->value.getValue() != complexities[steps]) complexity_->value = complexities[steps];
}

void Stage::viewAll() {
  const SbXfBox3f box = bounds();
  // A camera that is not finite would never come back, and could not be saved.
  if (box.isEmpty() || !std::isfinite(box.project().getSize().length() + box.getCenter().length())) return;
  camera_->position = box.getCenter();
  const std::array<SbVec3f, 8> corners = cornersSeenBy(*camera_, box);
  viewAround(box.getCenter(), {corners.begin(), corners.end()});
}

void Stage::focusOn(std::vector<SbVec3f> points) {
  SbBox3f box;
  for (const SbVec3f& point : points) box.extendBy(point);
  if (!box.hasVolume()) return viewAll();
  const SbRotation toCamera = camera_->orientation.getValue().inverse();
  // The points are only a selection.
  constexpr float margin = 1.05F;
  for (SbVec3f& point : points) toCamera.multVec((point - box.getCenter()) * margin, point);
  viewAround(box.getCenter(), points);
}

void Stage::viewAround(const SbVec3f& centre, const std::vector<SbVec3f>& offsets) {
  // In Coin a camera's height is that of the viewport's shorter side.
  constexpr float margin = 1.06F;
  const float shorter = std::min(size_[0], size_[1]);
  const float legendWidth = framing_.hasLegend ? std::max(static_cast<float>(size_[1]) / 9, 80.0F) : 0;
  const float width = std::max(static_cast<float>(size_[0]) - 2 * legendWidth, shorter / 2);
  auto* perspective = dynamic_cast<SoPerspectiveCamera*>(camera_.get());
  const float slope = perspective ? std::tan(perspective->heightAngle.getValue() / 2) : 1;
  float halfHeight = 0;
  float distance = 0;
  for (const SbVec3f& corner : offsets) {
    const float needed =
        margin * shorter * std::max(std::abs(corner[0]) / width, std::abs(corner[1]) / static_cast<float>(size_[1]));
    halfHeight = std::max(halfHeight, needed);
    distance = std::max({distance, corner[2] + needed / slope, margin * corner.length()});
  }
  if (!(distance > 0)) distance = halfHeight = 1;
  if (auto* orthographic = dynamic_cast<SoOrthographicCamera*>(camera_.get())) orthographic->height = 2 * halfHeight;
  SbVec3f backwards;
  camera_->orientation.getValue().multVec({0, 0, distance}, backwards);
  camera_->position = centre + backwards;
  camera_->focalDistance = distance;
}

void Stage::viewAlong(int axis) {
  camera_->orientation = viewAlongAxis(axis);
  vertical_ = verticalOf(*camera_);
  viewAll();
}

SbMatrix Stage::cameraParentToWorld() const {
  SoGetMatrixAction action{SbViewportRegion(size_)};
  action.apply(cameraPath_.get());
  return action.getMatrix();
}

SbXfBox3f Stage::worldBounds() const {
  SoGetBoundingBoxAction action{SbViewportRegion(size_)};
  action.apply(root_.get());
  SbXfBox3f box = action.getXfBoundingBox();
  // Text2 has no box while it is outside the view, and so could never be brought into it.
  if (const Ref<SoPath> label = box.isEmpty() ? findFirst(*root_, SoText2::getClassTypeId()) : Ref<SoPath>()) {
    SoGetMatrixAction toWorld{SbViewportRegion(size_)};
    toWorld.apply(label.get());
    box = SbXfBox3f(SbVec3f(0, 0, 0), SbVec3f(0, 0, 0));
    box.setTransform(toWorld.getMatrix());
  }
  return box;
}

SbXfBox3f Stage::bounds() const {
  SbXfBox3f box = worldBounds();
  if (!box.isEmpty()) box.transform(cameraParentToWorld().inverse());
  return box;
}

void Stage::fitClippingPlanes() {
  const SbXfBox3f box = bounds();
  if (box.isEmpty()) return;
  const auto [farthest, nearest] =
      std::ranges::minmax(cornersSeenBy(*camera_, box), {}, [](const SbVec3f& corner) { return corner[2]; });
  const float slack = 0.01F * std::max({nearest.length(), farthest.length(), 1e-30F});
  const float far = slack - farthest[2];
  const float near = -nearest[2] - slack;
  if (!std::isfinite(far - near) || (!isOrthographic(*camera_) && far <= 0)) return;
  // A near plane that came closer would leave the depth buffer no precision.
  constexpr float widestDepthRatio = 4096;
  setQuietly(camera_->nearDistance, isOrthographic(*camera_) ? near : std::max(near, far / widestDepthRatio));
  setQuietly(camera_->farDistance, far);
}

}  // namespace viewer
