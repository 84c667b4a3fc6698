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

void orbit(SoCamera& camera, const SbVec2f& drag) {
  if (drag.length() == 0) return;
  const SbVec3f focalPoint = camera.position.getValue() + toFocalPoint(camera);
  const SbRotation turn({drag[1], -drag[0], 0}, drag.length() * std::numbers::pi_v<float>);
  camera.orientation = turn * camera.orientation.getValue();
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
