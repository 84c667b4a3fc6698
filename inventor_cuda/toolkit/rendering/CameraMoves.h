#pragma once

#include <Inventor/SbVec2f.h>
#include <Inventor/SbVec3f.h>

class SoCamera;

/// Moves about the camera's focal point. A drag is in lengths of the window's shorter side, with y upwards.
namespace inventor_cuda::toolkit {

/// Sideways it turns about `vertical`, as on a turntable.
void orbit(SoCamera& camera, const SbVec2f& drag, const SbVec3f& vertical);
/// The world axis that is nearest to the camera's up.
SbVec3f verticalOf(const SoCamera& camera);

/// What is at the focal distance stays under the pointer.
void pan(SoCamera& camera, const SbVec2f& drag);

/// A factor above 1 makes things larger.
void zoom(SoCamera& camera, float factor);

/// What the window's shorter side spans at the focal distance.
float focalHeight(const SoCamera& camera);
bool isOrthographic(const SoCamera& camera);
bool haveSameView(const SoCamera& one, const SoCamera& other);
/// Has the camera, which may be of another kind, show as much at the focal distance as the model does.
void matchView(SoCamera& camera, const SoCamera& model);

}  // namespace inventor_cuda::toolkit
