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

/// The x, y and z indices of the sample with this linear index.
SbVec3i32 indexOf(const Layout& layout, std::int64_t sample);

SbMatrix toWorldOf(const Layout& layout);
/// The world position of an index, in double precision.
SbVec3d placeIn(const Layout& layout, const std::array<double, 3>& index);
/// The inverse of placeIn(). The layout's matrix must not be singular.
SbVec3d indexAt(const Layout& layout, const SbVec3d& place);
/// The size of the array's bounding box along one of the world's axes.
double extentAlong(const Layout& layout, int worldAxis);
/// The world's axis that is nearest to one of the array's.
int worldAxisOf(const Layout& layout, int axis);

/// How a scene that has no camera is first seen.
struct Framing {
  SbRotation orientation = SbRotation::identity();
  std::vector<SbVec3d> focus;  ///< The points that should fill the picture. If empty, the whole scene does.
  bool hasLegend = false;
  bool isOrthographic = false;
  /// The coordinate system of a map that is not drawn by an InventorCuda shape.
  World world;
};

/// A few stray points may lie so far out that the rest would be a speck among them. `share` is the most that may be
/// dropped at each end of an axis. Points that are not finite go too.
std::vector<SbVec3d> withoutStrays(std::vector<SbVec3d> points, double share);

/// The orientation of a camera at the positive end of the axis 0, 1 or 2.
SbRotation viewAlongAxis(int axis);
/// The orientation of a camera that faces a plane, as nearly along an axis as possible. One of `sides`, which are
/// directions in the plane, appears upright.
SbRotation viewOfPlane(SbVec3f normal, const std::vector<SbVec3f>& sides = {});

}  // namespace inventor_cuda::toolkit
