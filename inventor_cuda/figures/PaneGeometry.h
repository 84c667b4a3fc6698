#pragma once

#include <inventor_cuda/SoCudaPanes.h>

#include "algorithms/mesh/Vectors.h"
#include "inventor_cuda/figures/Sheet.h"

/// Which way each of the three panes of an array looks, and what is written in it.
namespace inventor_cuda {

/// The quarter 0, 1 or 2 of the pane across that axis of the world, or 3 for the scene.
SbViewportRegion quarterOf(const SbViewportRegion& whole, int quarter);

/// The indices of the sample that the planes meet in.
algorithms::Double3 crossingOf(const SoCudaPanes& node, const Layout& layout);

/// In the world.
algorithms::Double3 centerOf(const SoCudaPanes& node, const Layout& layout);

/// All have one scale.
std::vector<SoCudaPanes::Pane> panesOf(const SoCudaPanes& node, const Layout& layout, const SbViewportRegion& whole,
                                       bool hasAxes);

/// Its place, the crosshair, and the sides of a patient.
void labelPane(Sheet& sheet, const SoCudaPanes& node, const SoCudaPanes::Pane& pane);

}  // namespace inventor_cuda
