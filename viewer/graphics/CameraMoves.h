#pragma once

#include <Inventor/SbVec2f.h>

class SoCamera;

/// Moves about the camera's focal point. A drag is in lengths of the window's shorter side, with y upwards.
namespace viewer {

void orbit(SoCamera& camera, const SbVec2f& drag);

/// What is at the focal distance stays under the pointer.
void pan(SoCamera& camera, const SbVec2f& drag);

/// A factor above 1 makes things larger.
void zoom(SoCamera& camera, float factor);

}  // namespace viewer
