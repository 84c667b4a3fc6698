#pragma once

#include <Inventor/SbVec2f.h>
#include <Inventor/SbVec2s.h>
#include <Inventor/SbVec3f.h>
#include <Inventor/SbXfBox3f.h>

#include <array>
#include <vector>

class SoCamera;

/// These functions move the camera about its focal point. A drag is in lengths of the window's shorter side, with y
/// upwards.
namespace inventor_cuda::toolkit {

/// A sideways drag turns the camera about `vertical`, as on a turntable.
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
/// Makes `camera`, which may be of another kind, show as much at the focal distance as `model` does.
void matchView(SoCamera& camera, const SoCamera& model);

// These fit a camera to what it should show. Boxes and points are in the coordinates that its position is in.

struct PictureRoom {
  SbVec2s size;
  bool hasLegend = false;
  bool hasAxes = false;
};

/// The corners after the box's transform. Bit 0, 1 or 2 of an index is set at the high end of that axis.
std::array<SbVec3f, 8> cornersOf(const SbXfBox3f& box);

/// The axis to look along: z, unless the box is a flat sheet that would be seen edge on from there.
int axisThatShows(const SbBox3f& box);

/// These three functions keep the direction of the view.
void showBox(SoCamera& camera, const SbXfBox3f& box, const PictureRoom& room);
/// Returns false, and changes nothing, if the points span no volume.
bool showPoints(SoCamera& camera, std::vector<SbVec3f> points, const PictureRoom& room);

/// Moves the camera so that the box stays in the picture during a full orbit.
void makeRoomToTurn(SoCamera& camera, const SbXfBox3f& box, const PictureRoom& room);

/// Sets the near and far distances without notifying the scene.
void fitClippingPlanes(SoCamera& camera, const SbXfBox3f& box);

}  // namespace inventor_cuda::toolkit
