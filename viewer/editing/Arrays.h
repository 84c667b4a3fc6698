#pragma once

#include <inventor_cuda/SoCudaColorMap.h>
#include <inventor_cuda/SoCudaNode.h>

#include <optional>

#include "editing/SceneIndex.h"

/// How arrays flow through a scene, as far as fields tell. So this knows of no class in particular.
namespace viewer {

/// What the field of that name holds, or null.
template <class Node>
Node* nodeIn(const SoFieldContainer& object, const char* field) {
  const auto* holder = dynamic_cast<const SoSFNode*>(object.getField(field));
  return holder ? dynamic_cast<Node*>(holder->getValue()) : nullptr;
}

/// Whether a field is one of ours that takes a compute node.
bool takesArray(const SoField& field);
std::vector<SoSFNode*> inputFieldsOf(const SoFieldContainer& object);
/// Null if it has none.
SoCudaNode* firstInputOf(const SoFieldContainer& object);

/// Whether it reads the state of an iteration around it, and so cannot run by itself.
bool needsIteration(SoCudaNode& node);
/// It runs the node. Nothing if that fails, or needs an iteration.
std::optional<inventor_cuda::Layout> layoutOf(SoCudaNode& node);

bool areLabels(const inventor_cuda::Layout& layout);
/// Whether it holds labels, or a value for each of them.
bool isSegmented(SoCudaNode& array);
/// The array itself, or if it is segmented the last before it that is not, if there is one.
SoCudaNode& valuesBehind(SoCudaNode& array);

bool liesInPanes(const SceneIndex& scene, const SoFieldContainer& object);

/// Whether it is a shape or a texture that shows an array.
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
