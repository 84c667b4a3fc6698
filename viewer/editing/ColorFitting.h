#pragma once

#include <inventor_cuda/toolkit/scene/Edit.h>

#include <set>

#include "Toolkit.h"
#include "editing/Arrays.h"

namespace viewer {

/// The ranges, levels and opacities that the user has set. They go by their values, so that undo needs no record.
class UsersValues {
 public:
  /// Call this after the user has set any field.
  void note(const SoField& field);
  bool has(const SoField& field) const;

 private:
  std::set<std::pair<const SoField*, std::string>> values_;
};

/// Suits the colour map, or an isosurface's level, to the array's values, as they are suited to a data file.
void fitToValues(Edit& edit, const Subject& subject);

/// Does so for the shapes that have changed `since` that node id, if their values have left a range or a level that is
/// not the user's.
void followValues(Edit& edit, SoGroup& root, SbUniqueId since, const UsersValues& users, bool mayPreview);

/// Does so for the shapes that had `before` in the index and have `after` now, if the values are quite different.
void fitToSuccessor(Edit& edit, const SceneIndex& scene, SoCudaNode& before, SoCudaNode& after);

}  // namespace viewer
