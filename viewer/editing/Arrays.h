#pragma once

#include <inventor_cuda/SoCudaColorMap.h>
#include <inventor_cuda/SoCudaNode.h>

#include <optional>

#include "editing/SceneIndex.h"

/// How arrays flow through a scene. This follows node fields, and so needs no list of classes.
namespace viewer {

/// What the field of that name holds, or null.
template <class Node>
Node* nodeIn(const SoFieldContainer& object, const char* field) {
  const auto* holder = dynamic_cast<const SoSFNode*>(object.getField(field));
  return holder ? dynamic_cast<Node*>(holder->getValue()) : nullptr;
}

/// Whether the field belongs to an InventorCuda node and takes a compute node as an input.
bool takesArray(const SoField& field);
std::vector<SoSFNode*> inputFieldsOf(const SoFieldContainer& object);
/// Null if it has none.
SoCudaNode* firstInputOf(const SoFieldContainer& object);

/// Whether the node reads the state of an enclosing iteration, and so cannot run by itself.
bool needsIteration(SoCudaNode& node);
/// Evaluates the node. Returns nothing if the node fails or needs an iteration.
std::optional<inventor_cuda::Layout> layoutOf(SoCudaNode& node);

bool areLabels(const inventor_cuda::Layout& layout);
/// Whether the array holds labels, or a value for each label.
bool isSegmented(SoCudaNode& array);
/// Follows first inputs to the first array that is not segmented, or to the source of the chain.
SoCudaNode& valuesBehind(SoCudaNode& array);

bool liesInPanes(const SceneIndex& scene, const SoFieldContainer& object);

/// Whether the object is a shape or a texture that shows an array.
bool drawsArray(const SoFieldContainer& object);
bool isCompositeVolume(const SoFieldContainer* shape);

/// What a selection stands for. Each part may be null.
struct Subject {
  SoCudaNode* array = nullptr;
  SoFieldContainer* shape = nullptr;
  SoCudaColorMap* colors = nullptr;
  std::optional<int> coloredComponent;  ///< A cloud is coloured by its z.
  bool isChannel = false;
};
Subject subjectOf(const SceneIndex& scene, SoFieldContainer& selected);

}  // namespace viewer
