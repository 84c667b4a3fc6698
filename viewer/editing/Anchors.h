#pragma once

#include <Inventor/SbMatrix.h>
#include <Inventor/nodes/SoGroup.h>
#include <inventor_cuda/SoCudaNode.h>
#include <inventor_cuda/toolkit/Ref.h>

#include <memory>
#include <vector>

#include "Toolkit.h"

namespace viewer {

/// An array that shows, and where its world lies in the scene. What is to share that world goes into `group`.
struct Anchor {
  /// If not, the array is vertices or heights.
  bool isGrid = false;
  std::shared_ptr<SoNode> shape;  ///< Or a texture on a quad.
  SoCudaNode* array = nullptr;
  inventor_cuda::Layout layout;
  SoGroup* group = nullptr;
  int index = 0;
  SbMatrix toGroup = SbMatrix::identity();
  SbMatrix toScene = SbMatrix::identity();
};

/// In the order of the scene, but grids first. They hold until the scene changes.
std::vector<Anchor> anchorsUnder(SoNode& root);

}  // namespace viewer
