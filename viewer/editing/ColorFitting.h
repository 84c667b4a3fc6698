#pragma once

#include <set>

#include "editing/Arrays.h"
#include "editing/Edit.h"

namespace viewer {

/// Suits the colour map, or an isosurface's level, to the array's values, as they are suited to a data file.
void fitToValues(Edit& edit, const Subject& subject);

/// Does so for the shapes that have changed `since` that node id, if their values have left a range or a level that is
/// not the user's.
void followValues(Edit& edit, SoGroup& root, SbUniqueId since, const std::set<const SoField*>& usersFields);

/// Does so for the shapes that had `before` in the index and have `after` now, if the values are quite different.
void fitToSuccessor(Edit& edit, const SceneIndex& scene, SoCudaNode& before, SoCudaNode& after);

}  // namespace viewer
