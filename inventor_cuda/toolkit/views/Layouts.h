#pragma once

#include <Inventor/SbMatrix.h>
#include <Inventor/SbVec3d.h>
#include <Inventor/SbVec3i32.h>
#include <inventor_cuda/ArrayView.h>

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

}  // namespace inventor_cuda::toolkit
