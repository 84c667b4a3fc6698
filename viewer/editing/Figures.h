#pragma once

#include <Inventor/nodes/SoSeparator.h>
#include <inventor_cuda/SoCudaAnnotation.h>
#include <inventor_cuda/toolkit/scene/Edit.h>

#include "Options.h"
#include "Toolkit.h"
#include "editing/SceneIndex.h"

/// Panes, annotations and overlays, in the coordinates of the first visible array.
namespace viewer {

SoType typeOf(Figure figure);
SoNode& addFigure(Edit& edit, const SceneIndex& scene, Figure figure);
/// Adds the figures that the command line asks for, unless the scene has them.
void addFigures(SoSeparator& root, const Options& options);

/// The annotation appears in the panes too.
void addAnnotation(Edit& edit, const SceneIndex& scene, SoCudaAnnotation& annotation);

/// Whether the shape is a slice or a texture, over which labels can be laid.
bool showsFlat(const SoFieldContainer& shape);
/// Lays labels over the panes, and over the slices and images of `scan` and of its inputs.
void addOverlays(Edit& edit, const SceneIndex& scene, SoCudaNode& labels, SoCudaNode& scan);
/// Lays a file of a mask or of labels over the slices or the image of a scan. Returns false for any other file.
bool overlayIfMask(Edit& edit, const SceneIndex& scene, SoCudaNode& file);

}  // namespace viewer
