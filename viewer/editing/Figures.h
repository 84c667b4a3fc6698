#pragma once

#include <Inventor/nodes/SoSeparator.h>
#include <inventor_cuda/SoCudaAnnotation.h>
#include <inventor_cuda/toolkit/scene/Edit.h>

#include "Options.h"
#include "Toolkit.h"
#include "editing/SceneIndex.h"

/// Panes, annotations and overlays, in the world of the first array that shows.
namespace viewer {

SoType typeOf(Figure figure);
SoNode& addFigure(Edit& edit, const SceneIndex& scene, Figure figure);
/// Those of the command line, unless the scene has them.
void addFigures(SoSeparator& root, const Options& options);

/// It shows in the panes too.
void addAnnotation(Edit& edit, const SceneIndex& scene, SoCudaAnnotation& annotation);

/// Whether it is a slice or a texture, which labels can lie over.
bool showsFlat(const SoFieldContainer& shape);
/// Lays labels over the panes, and over the slices and images of the scan and of what that comes from.
void addOverlays(Edit& edit, const SceneIndex& scene, SoCudaNode& labels, SoCudaNode& scan);
/// Lays a file of a mask or of labels over the slices or the image of a scan. Returns false for any other file.
bool overlayIfMask(Edit& edit, const SceneIndex& scene, SoCudaNode& file);

}  // namespace viewer
