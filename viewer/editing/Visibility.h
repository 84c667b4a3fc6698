#pragma once

#include <inventor_cuda/toolkit/scene/Edit.h>

#include <optional>

#include "Toolkit.h"
#include "editing/SceneIndex.h"

/// Hides objects in ways that survive saving. A child goes into an SoSwitch. A compute node is bypassed: its readers
/// get its input, and it stays in the scene as a child.
namespace viewer {

/// The child that the object hides, or null if the object is not an SoSwitch that hides one.
SoNode* childHiddenBy(const SoFieldContainer& object);

/// Nothing for an object that cannot be hidden.
std::optional<bool> isShown(const SceneIndex& scene, const SoFieldContainer& object);
/// The object's places in groups, or those of the SoSwitch that hides it.
std::vector<Place> outerPlacesOf(const SceneIndex& scene, const SoFieldContainer& object);

void hideChild(Edit& edit, const SceneIndex& scene, SoNode& child);
void showChild(Edit& edit, const SceneIndex& scene, SoNode& child);

void bypass(Edit& edit, const SceneIndex& scene, SoCudaNode& node);
/// Makes the readers of the node's input read the node instead. If some of them are `preferred`, only those change.
void putIntoChain(Edit& edit, const SceneIndex& scene, SoCudaNode& node, const std::vector<SoSFNode*>& preferred);

}  // namespace viewer
