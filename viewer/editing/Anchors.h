#pragma once

#include <Inventor/SbMatrix.h>
#include <Inventor/nodes/SoGroup.h>
#include <inventor_cuda/SoCudaNode.h>
#include <inventor_cuda/toolkit/Ref.h>

#include <memory>
#include <vector>

#include "Toolkit.h"

namespace viewer {

/// A visible array, and where its world coordinates lie in the scene. Nodes that share these go into `group`.
struct Anchor {
  /// If false, the array holds vertices or heights.
  bool isGrid = false;
  std::shared_ptr<SoNode> shape;  ///< The shape that draws the array, or a texture on a quad.
  SoCudaNode* array = nullptr;
  inventor_cuda::Layout layout;
  SoGroup* group = nullptr;
  int index = 0;
  SbMatrix toGroup = SbMatrix::identity();
  SbMatrix toScene = SbMatrix::identity();
};

/// In the order of the scene, but grids first. The anchors are valid until the scene changes.
std::vector<Anchor> anchorsUnder(SoNode& root);

}  // namespace viewer
