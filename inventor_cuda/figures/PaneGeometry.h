#pragma once

#include <inventor_cuda/SoCudaPanes.h>

#include "algorithms/mesh/Vectors.h"
#include "inventor_cuda/figures/Sheet.h"

/// Which way each of the three panes of an array looks, and what is written in it.
namespace inventor_cuda {

/// Quarters 0, 1 and 2 are for the panes across the world's x, y and z, and quarter 3 is for the scene.
SbViewportRegion quarterOf(const SbViewportRegion& whole, int quarter);

/// The indices of the sample that the planes meet in.
algorithms::Double3 crossingOf(const SoCudaPanes& node, const Layout& layout);

/// The point in the middle of each pane, in world coordinates.
algorithms::Double3 centerOf(const SoCudaPanes& node, const Layout& layout);

/// All panes have the same scale.
std::vector<SoCudaPanes::Pane> panesOf(const SoCudaPanes& node, const Layout& layout, const SbViewportRegion& whole,
                                       bool hasAxes);

/// Draws the pane's coordinate, the crosshair, and the letters for a patient's sides.
void labelPane(Sheet& sheet, const SoCudaPanes& node, const SoCudaPanes::Pane& pane);

}  // namespace inventor_cuda
