#include <Inventor/SbDPMatrix.h>
#include <Inventor/VRMLnodes/SoVRMLBackground.h>
#include <Inventor/VRMLnodes/SoVRMLImageTexture.h>
#include <Inventor/VRMLnodes/SoVRMLLight.h>
#include <Inventor/VRMLnodes/SoVRMLViewpoint.h>
#include <Inventor/nodes/SoDirectionalLight.h>
#include <Inventor/nodes/SoOrthographicCamera.h>
#include <Inventor/nodes/SoPerspectiveCamera.h>
#include <Inventor/system/gl.h>
#include <inventor_cuda/SoCudaAxes.h>
#include <inventor_cuda/SoCudaBaseShape.h>
#include <inventor_cuda/SoCudaPanes.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/rendering/Cameras.h>
#include <inventor_cuda/toolkit/rendering/Placement.h>
#include <inventor_cuda/toolkit/rendering/SceneQueries.h>
#include <inventor_cuda/toolkit/rendering/Stage.h>
#include <inventor_cuda/toolkit/scene/TextureFiles.h>

#include <algorithm>
#include <array>
#include <chrono>

namespace inventor_cuda::toolkit {
namespace {

constexpr float usualComplexity = 0.5F;

}  // namespace

Stage::Stage(SoNode& scene, const PictureOptions& options, Framing framing)
    : root_(new SoSeparator),
      scene_(&scene),
      ownCamera_(new SoGroup),
      headlightSwitch_(new SoSwitch),
      complexity_(new SoComplexity),
      willTurn_(options.orbitDegrees.has_value()),
      size_(options.size),
      background_(options.background),
      framing_(std::move(framing)),
      firstAxis_(options.viewAxis) {
  root_->renderCaching = SoSeparator::OFF;
  // The headlight comes before any camera, and so is fixed to the eye. From a little above and to the left, it shows
  // relief that a light on the line of sight would flatten.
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
  if (!findFirst(*scene_, SoCamera::getClassTypeId())) {
    if (!camera_)
      camera_ =
          Ref(framing_.isOrthographic ? static_cast<SoCamera*>(new SoOrthographicCamera) : new SoPerspectiveCamera);
    ownCamera_->addChild(camera_.get());
    if (placement() != SbMatrix::identity()) ownCamera_->addChild(placement_.get());
  }
  cameraPath_ = findFirst(*root_, SoCamera::getClassTypeId());
  if (tailOf(*cameraPath_) != camera_.get()) swappedOut_.reset();
  camera_ = Ref(static_cast<SoCamera*>(tailOf(*cameraPath_)));
  const bool isLit = findFirst(*scene_, SoLight::getClassTypeId()) || findFirst(*scene_, SoVRMLLight::getClassTypeId());
  headlightSwitch_->whichChild = isLit ? SO_SWITCH_NONE : SO_SWITCH_ALL;
  hasOwnShapes_ = holdsAnywhere(*scene_, SoCudaBaseShape::getClassTypeId());
  hasAxes_ = holdsAnywhere(*scene_, SoCudaAxes::getClassTypeId());
  hasDelayedTextures_ = holdsAnywhere(*scene_, SoVRMLImageTexture::getClassTypeId()) ||
                        holdsAnywhere(*scene_, SoVRMLBackground::getClassTypeId());
}

PictureRoom Stage::room() const {
  const bool hasPanes = holdsAnywhere(*scene_, SoCudaPanes::getClassTypeId());
  return {hasPanes ? (size_ + SbVec2s(1, 1)) / 2 : size_, framing_.hasLegend, hasAxes_};
}

void Stage::place(const SbMatrix& placement) {
  if (placement == this->placement()) return;
  placement_->matrix = placement;
  adaptToScene();
}

void Stage::frame() {
  const bool choosesView = ownsCamera() && !findFirst(*scene_, SoVRMLViewpoint::getClassTypeId());
  if (choosesView && framing_.focus.empty()) framing_.focus = focusWithoutStrays(*scene_, size_);
  if (choosesView) place(placementOf(*scene_, framing_, size_));
  if (firstAxis_) {
    viewAlong(*firstAxis_);
  } else if (ownsCamera() && !adoptViewpoint()) {
    const bool isUnframed = framing_.orientation == SbRotation::identity();
    const std::optional<SbXfBox3f> box = isUnframed ? std::optional(bounds()) : std::nullopt;
    camera_->orientation = box ? viewAlongAxis(axisThatShows(box->project())) : framing_.orientation;
    std::vector<SbVec3f> focus(framing_.focus.size());
    std::ranges::transform(framing_.focus, focus.begin(), [toWorld = SbDPMatrix(placement())](SbVec3d point) {
      toWorld.multVecMatrix(SbVec3d(point), point);
      return SbVec3f(point);
    });
    // Axes surround the whole scene, so then the whole box must be visible.
    if (hasAxes_ || !showPoints(*camera_, std::move(focus), room())) showBox(*camera_, box ? *box : bounds(), room());
  }
  if (willTurn_ && ownsCamera()) makeRoomToTurn(*camera_, bounds(), room());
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
  const SbMatrix toWorld = toWorldAt(*path, size_);
  SbVec3f position;
  toWorld.multVecMatrix(viewpoint.position.getValue(), position);
  SbVec3f translation;
  SbVec3f scale;
  SbRotation rotation;
  SbRotation scaleOrientation;
  toWorld.getTransform(translation, rotation, scale, scaleOrientation);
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
  if (earlier.ownsCamera()) place(earlier.placement());
  takeViewOf(*earlier.camera_);
  vertical_ = earlier.vertical_;
}

SbViewVolume Stage::viewVolume() const {
  // Coin 4.0.0's own call for this leaves the aspect out.
  const float aspect = SbViewportRegion(size_).getViewportAspectRatio();
  const bool adjusts = camera_->viewportMapping.getValue() == SoCamera::ADJUST_CAMERA;
  SbViewVolume volume = camera_->getViewVolume(adjusts ? aspect : 0);
  if (adjusts && aspect < 1) volume.scale(1 / aspect);
  volume.transform(toWorldAt(*cameraPath_, size_));
  return volume;
}

void Stage::fitToScene() {
  drawnBounds_ = bounds();
  wasEmpty_ = drawnBounds_.isEmpty();
  fitClippingPlanes(*camera_, drawnBounds_);
}

void Stage::draw(const SbVec2s& size, const SbColor& background) {
  size_ = size;
  fitToScene();
  const auto start = std::chrono::steady_clock::now();
  renderer_.draw(*root_, size, background);
  glFinish();
  if (!isInteractive())
    fullFrameSeconds_ = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void Stage::drawComplete(const SbVec2s& size) {
  draw(size);
  if (hasDelayedTextures_ && readDelayedTextures()) draw(size);
}

void Stage::setInteractive(bool isInteractive) {
  // These draw a quarter, a ninth and a sixteenth of the rays, and let a terrain be 1 to 2.4 pixels off.
  constexpr std::array complexities{usualComplexity, 0.4F, 0.25F, 0.1F};
  constexpr std::array slowFrames{0.06, 0.25, 0.8};
  const auto steps = std::ranges::count_if(
      slowFrames, [&](double slow) { return isInteractive && hasOwnShapes_ && fullFrameSeconds_ > slow; });
  if (complexity_->value.getValue() != complexities[steps]) complexity_->value = complexities[steps];
}

bool Stage::isInteractive() const { return complexity_->value.getValue() != usualComplexity; }

void Stage::viewAll() {
  // The scene may have been empty when it was framed.
  if (wasEmpty_ && ownsCamera()) place(placementOf(*scene_, framing_, size_));
  showBox(*camera_, bounds(), room());
}

void Stage::turn(double degrees) { orbit(*camera_, {static_cast<float>(-degrees / 180), 0}, vertical_); }

void Stage::viewAlong(int axis) {
  camera_->orientation = viewAlongAxis(axis);
  vertical_ = verticalOf(*camera_);
  viewAll();
}

SbXfBox3f Stage::worldBounds() const { return worldBoundsOf(*root_, size_); }

SbXfBox3f Stage::bounds() const {
  SbXfBox3f box = worldBounds();
  if (!box.isEmpty()) box.transform(toWorldAt(*cameraPath_, size_).inverse());
  return box;
}

}  // namespace inventor_cuda::toolkit
