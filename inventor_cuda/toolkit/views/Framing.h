#pragma once

#include <Inventor/SbRotation.h>
#include <Inventor/SbVec3d.h>
#include <Inventor/SbVec3f.h>
#include <inventor_cuda/Description.h>

#include <vector>

namespace inventor_cuda::toolkit {

/// How a scene that has no camera is first seen.
struct Framing {
  SbRotation orientation = SbRotation::identity();
  std::vector<SbVec3d> focus;  ///< What should fill the picture. If there is nothing, all of the scene does.
  bool hasLegend = false;
  bool isOrthographic = false;
  /// Of a map that no shape of ours draws yet.
  World world;
};

/// A few stray points may lie so far out that the rest would be a speck among them. `share` is the most that may be
/// dropped at each end of an axis. Points that are not finite go too.
std::vector<SbVec3d> withoutStrays(std::vector<SbVec3d> points, double share);

/// The orientation of a camera at the positive end of the axis 0, 1 or 2.
SbRotation viewAlongAxis(int axis);
/// One that sees a plane square on, as nearly along an axis as it can. One of `sides`, which lie in it, stands upright.
SbRotation viewOfPlane(SbVec3f normal, const std::vector<SbVec3f>& sides = {});

}  // namespace inventor_cuda::toolkit
