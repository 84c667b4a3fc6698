#pragma once

#include <inventor_cuda/toolkit/scene/Edit.h>

#include <set>

#include "Toolkit.h"
#include "editing/Arrays.h"

namespace viewer {

/// The ranges, levels and opacities that the user has set. They are recognised by value, so undo needs no record.
class UsersValues {
 public:
  /// Call this after the user has set any field.
  void note(const SoField& field);
  bool has(const SoField& field) const;

 private:
  std::set<std::pair<const SoField*, std::string>> values_;
};

/// Fits the colour map, or an isosurface's level, to the array's values, as when a data file is opened.
void fitToValues(Edit& edit, const Subject& subject);

/// Refits the shapes that have changed after the node id `since`, if their values have left a range or a level that the
/// user did not set.
void followValues(Edit& edit, SoGroup& root, SbUniqueId since, const UsersValues& users, bool mayPreview);

/// Refits the shapes whose input has changed from `before` to `after`, if the values are quite different. `scene` is
/// the index from before the change.
void fitToSuccessor(Edit& edit, const SceneIndex& scene, SoCudaNode& before, SoCudaNode& after);

}  // namespace viewer
