#pragma once

#include "editing/Arrays.h"
#include "editing/Edit.h"

namespace viewer {

/// Suits the colour map, or an isosurface's level, to the array's values, as they are suited to a data file.
void fitToValues(Edit& edit, const Subject& subject);

}  // namespace viewer
