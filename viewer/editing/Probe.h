#pragma once

#include <optional>
#include <string>

#include "editing/Snapshot.h"
#include "graphics/Stage.h"

namespace viewer {

/// What lies under a click.
struct Probe {
  ObjectId shape;
  SbVec3f world;
  std::string text;  ///< Lines with the position and, for an array, the index and the value.
};

/// The place is in fractions of the picture, from its top left.
std::optional<Probe> probeAt(const Stage& stage, const SbVec2f& place);

}  // namespace viewer
