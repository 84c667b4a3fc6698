#pragma once

#include "editing/SceneIndex.h"

namespace viewer {

/// All below the root as a tree, with the nodes and engines inside fields.
Outline outlineOf(const SceneIndex& scene);

/// The state of every object that has run. This evaluates nothing.
std::map<ObjectId, RunState> runStatesOf(const std::vector<SoFieldContainer*>& objects);

}  // namespace viewer
