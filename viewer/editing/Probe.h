#pragma once

#include <inventor_cuda/SoCudaNode.h>
#include <inventor_cuda/toolkit/rendering/Stage.h>

#include <optional>
#include <string>

#include "Toolkit.h"
#include "editing/Snapshot.h"

namespace viewer {

/// What lies under a click.
struct Probe {
  ObjectId shape;
  SbVec3f world;
  std::string text;             ///< Lines with the position and, for an array, the index and the value.
  SoCudaNode* array = nullptr;  ///< Null unless a sample of a grid is hit.
  SbVec3i32 index{0, 0, 0};
};

/// The place is in fractions of the picture, from its top left.
std::optional<Probe> probeAt(const Stage& stage, const SbVec2f& place);

/// The values of the sample nearest to a world position, or none outside the array. Complex values give magnitudes.
std::vector<double> valuesAt(SoCudaNode& array, const SbVec3d& place);

/// One line with the place, the first array's index there, and the values of each, with their units.
std::string readoutAt(const std::vector<SoCudaNode*>& arrays, const SbVec3d& place);

}  // namespace viewer
