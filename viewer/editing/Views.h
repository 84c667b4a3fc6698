#pragma once

#include <inventor_cuda/toolkit/scene/Edit.h>

#include <string>
#include <vector>

#include "Toolkit.h"
#include "editing/SceneIndex.h"

/// The ways to show an array.
namespace viewer {

/// The ways that suit the layout.
std::vector<Offer> viewOffers(const inventor_cuda::Layout& layout);

/// Adds the view of that name beside the array's existing shapes, so that the same transforms apply. Returns the node
/// to select. `sight` is the direction in which the camera looks.
SoNode& addView(Edit& edit, const SceneIndex& scene, SoCudaNode& array, const std::string& name, const SbVec3f& sight);

}  // namespace viewer
