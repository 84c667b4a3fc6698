#pragma once

#include <inventor_cuda/toolkit/scene/Edit.h>

#include <string>
#include <vector>

#include "Toolkit.h"
#include "editing/SceneIndex.h"

/// The compute nodes that can be added to an array: every class of the library that takes one.
namespace viewer {

const std::vector<Offer>& filterOffers();

/// `name` is an offer's. Those that read the array get the new node instead, if its result is of the same kind.
/// Otherwise it stands on its own.
SoCudaNode& addFilter(Edit& edit, const SceneIndex& scene, SoCudaNode& array, const std::string& name);

/// Adds what it takes to get a table of the objects in the array. `scan` has the values for labels that come from none.
SoCudaNode& addMeasurement(Edit& edit, SoGroup& root, SoCudaNode& array, SoCudaNode* scan);

}  // namespace viewer
