#pragma once

#include <Inventor/SbMatrix.h>
#include <Inventor/SbRotation.h>
#include <Inventor/SbVec3d.h>
#include <Inventor/SbVec3f.h>
#include <Inventor/SbVec3i32.h>
#include <inventor_cuda/ArrayView.h>
#include <inventor_cuda/Description.h>

#include <vector>

/// What an array's layout says of its shape and its place.
namespace inventor_cuda::toolkit {

bool isVolume(const Layout& layout);
/// Real numbers in one row along x.
bool isSignal(const Layout& layout);

/// The indices of a sample that is counted through the array.
SbVec3i32 indexOf(const Layout& layout, std::int64_t sample);

SbMatrix toWorldOf(const Layout& layout);
/// The same for one place, with all its digits.
SbVec3d placeIn(const Layout& layout, const std::array<double, 3>& index);
/// The other way. Its matrix does not flatten it.
SbVec3d indexAt(const Layout& layout, const SbVec3d& place);
/// Of its box, along one of the world's axes.
double extentAlong(const Layout& layout, int worldAxis);
/// The world's axis that is nearest to one of the array's.
int worldAxisOf(const Layout& layout, int axis);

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
