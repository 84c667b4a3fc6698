#pragma once

#include <Inventor/SbVec2s.h>
#include <Inventor/SbXfBox3f.h>

#include <array>
#include <vector>

class SoCamera;

/// Fits a camera to what it should show. Boxes and points are in the coordinates that its position is in.
namespace inventor_cuda::toolkit {

struct PictureRoom {
  SbVec2s size;
  bool hasLegend = false;
  bool hasAxes = false;
};

/// In the coordinates that its transform leads to. Bit 0, 1 or 2 of an index is set at the high end of that axis.
std::array<SbVec3f, 8> cornersOf(const SbXfBox3f& box);

/// z, unless the box is a sheet that would be seen edge on from there.
int axisThatShows(const SbBox3f& box);

/// These keep the direction of the view.
void showBox(SoCamera& camera, const SbXfBox3f& box, const PictureRoom& room);
/// Returns false, and changes nothing, if the points span no volume.
bool showPoints(SoCamera& camera, std::vector<SbVec3f> points, const PictureRoom& room);

/// So that the box shows from all sides.
void makeRoomToTurn(SoCamera& camera, const SbXfBox3f& box, const PictureRoom& room);

/// It notifies nobody.
void fitClippingPlanes(SoCamera& camera, const SbXfBox3f& box);

}  // namespace inventor_cuda::toolkit
