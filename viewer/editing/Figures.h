#pragma once

#include <Inventor/nodes/SoSeparator.h>
#include <inventor_cuda/SoCudaAnnotation.h>

#include "Options.h"
#include "editing/Edit.h"
#include "editing/SceneIndex.h"

/// Panes, annotations and overlays, in the world of the first array that shows.
namespace viewer {

SoType typeOf(Figure figure);
SoNode& addFigure(Edit& edit, const SceneIndex& scene, Figure figure);
/// Those of the command line, unless the scene has them.
void addFigures(SoSeparator& root, const Options& options);

/// It shows in the panes too.
void addAnnotation(Edit& edit, const SceneIndex& scene, SoCudaAnnotation& annotation);

/// Lays labels over the panes, and over nothing else.
void addToPanes(Edit& edit, const SceneIndex& scene, SoCudaNode& labels);
/// Lays a file of a mask or of labels over the slices or the image of a scan. Returns false for any other file.
bool overlayIfMask(Edit& edit, const SceneIndex& scene, SoCudaNode& file);

}  // namespace viewer
