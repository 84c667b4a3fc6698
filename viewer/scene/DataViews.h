#pragma once

#include <Inventor/SbRotation.h>
#include <Inventor/nodes/SoGroup.h>
#include <inventor_cuda/SoCudaColorMap.h>
#include <inventor_cuda/SoCudaFile.h>

/// The ways to show a data file. Each adds its nodes to the scene.
namespace viewer {

struct DataFile {
  SoGroup& scene;
  SoCudaFile& node;
  SoCudaColorMap& colorMap;
  inventor_cuda::Layout layout;
  SoCudaFile::Contents contents;
};

template <class Node>
Node& add(SoGroup& group) {
  auto* node = new Node;
  group.addChild(node);
  return *node;
}

/// An image, or a volume's maximum along z, in the plane of x and y.
void addImageView(const DataFile& file);

/// A row of numbers as a curve, named `plot`.
void addPlotView(const DataFile& file);

/// Points or a mesh, named `mesh`. Returns the orientation of a camera that sees it upright.
SbRotation addMeshView(const DataFile& file);

}  // namespace viewer
