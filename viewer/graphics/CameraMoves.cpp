#include "graphics/CameraMoves.h"

#include <Inventor/nodes/SoOrthographicCamera.h>

#include <numbers>

namespace viewer {
namespace {

SbVec3f fromCamera(const SoCamera& camera, const SbVec3f& vector) {
  SbVec3f turned;
  camera.orientation.getValue().multVec(vector, turned);
  return turned;
}

SbVec3f toFocalPoint(const SoCamera& camera) { return fromCamera(camera, {0, 0, -camera.focalDistance.getValue()}); }

}  // namespace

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
  const SbViewVolume volume = camera.getViewVolume(1);
  const bool isOrthographic = volume.getProjectionType() == SbViewVolume::ORTHOGRAPHIC;
  const float height =
      volume.getHeight() * (isOrthographic ? 1 : camera.focalDistance.getValue() / volume.getNearDist());
  camera.position = camera.position.getValue() - fromCamera(camera, SbVec3f(drag[0], drag[1], 0) * height);
}

void zoom(SoCamera& camera, float factor) {
  if (camera.isOfType(SoOrthographicCamera::getClassTypeId())) return camera.scaleHeight(1 / factor);
  camera.position = camera.position.getValue() + toFocalPoint(camera) * (1 - 1 / factor);
  camera.focalDistance = camera.focalDistance.getValue() / factor;
}

}  // namespace viewer
