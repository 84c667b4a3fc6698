#pragma once

#include <inventor_cuda/SoCudaPanes.h>
#include <inventor_cuda/toolkit/Messages.h>
#include <inventor_cuda/toolkit/rendering/SceneQueries.h>
#include <inventor_cuda/toolkit/rendering/Stage.h>

#include "Toolkit.h"

namespace viewer {

inline void warnIfEmpty(const Stage& stage) {
  if (stage.isEmpty() && !anythingFailed() && !holdsAnywhere(stage.root(), SoCudaPanes::getClassTypeId())) {
    printMessage(
        "warning: nothing shows. An array needs a shape, such as SoCudaHeightField, and no dimension of 0; "
        "a level or a plane must lie within the data");
  }
}

}  // namespace viewer
