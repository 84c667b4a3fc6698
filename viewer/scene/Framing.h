#pragma once

#include <Inventor/SbRotation.h>
#include <Inventor/SbVec3f.h>

#include <vector>

namespace viewer {

/// How a scene that has no camera is first seen.
struct Framing {
  SbRotation orientation = SbRotation::identity();
  std::vector<SbVec3f> focus;  ///< What should fill the picture. If there is nothing, all of the scene does.
  bool hasLegend = false;
};

/// A few stray points may lie so far out that the rest would be a speck among them. `share` is the most that may be
/// dropped at each end of an axis. Points that are not finite go too.
std::vector<SbVec3f> withoutStrays(std::vector<SbVec3f> points, double share);

/// The orientation of a camera at the positive end of the axis 0, 1 or 2.
SbRotation viewAlongAxis(int axis);

}  // namespace viewer
