#pragma once

#include <inventor_cuda/toolkit/scene/Edit.h>

#include <optional>

#include "Toolkit.h"
#include "editing/SceneIndex.h"

/// Hiding, in ways that a saved scene keeps. A child goes into a Switch. A compute node is bypassed: those that read it
/// get its input, and it stays in the scene on its own.
namespace viewer {

/// The child that the object hides, or null if it is no such Switch.
SoNode* childHiddenBy(const SoFieldContainer& object);

/// Nothing for an object that cannot be hidden.
std::optional<bool> isShown(const SceneIndex& scene, const SoFieldContainer& object);
/// Its places in groups, or those of the Switch that hides it.
std::vector<Place> outerPlacesOf(const SceneIndex& scene, const SoFieldContainer& object);

void hideChild(Edit& edit, const SceneIndex& scene, SoNode& child);
void showChild(Edit& edit, const SceneIndex& scene, SoNode& child);

void bypass(Edit& edit, const SceneIndex& scene, SoCudaNode& node);
/// Gives it to those that read its input. If any of these are among the `preferred`, only they get it.
void putIntoChain(Edit& edit, const SceneIndex& scene, SoCudaNode& node, const std::vector<SoSFNode*>& preferred);

}  // namespace viewer
