#pragma once

#include <Inventor/SbRotation.h>
#include <Inventor/SbVec3f.h>

#include <vector>

namespace viewer {

/// How a scene that has no camera is first seen.
struct Framing {
  SbRotation orientation = SbRotation::identity();
  std::vector<SbVec3f> focus;  ///< What should fill the picture. If there is nothing, all of the scene does.
};

}  // namespace viewer
