#pragma once

#include <inventor_cuda/toolkit/scene/Edit.h>

#include <string>
#include <vector>

#include "Toolkit.h"
#include "editing/SceneIndex.h"

/// The compute nodes that can be added to an array: every class of the library that takes one.
namespace viewer {

const std::vector<Offer>& filterOffers();

/// `name` is the name of an Offer. If the result is of the same kind as the array, the array's readers get the new node
/// instead. Otherwise the node is added to the root.
SoCudaNode& addFilter(Edit& edit, const SceneIndex& scene, SoCudaNode& array, const std::string& name);

/// Adds the nodes that make a table of the objects in the array. `scan` supplies the values to measure if the labels
/// are not derived from any.
SoCudaNode& addMeasurement(Edit& edit, SoGroup& root, SoCudaNode& array, SoCudaNode* scan);

}  // namespace viewer
