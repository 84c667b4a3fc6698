#include <Inventor/nodes/SoOrthographicCamera.h>
#include <inventor_cuda/toolkit/rendering/CameraMoves.h>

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

}  // namespace inventor_cuda::toolkit
