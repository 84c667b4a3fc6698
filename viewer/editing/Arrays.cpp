#include "editing/Arrays.h"

#include <inventor_cuda/SoCudaAnnotation.h>
#include <inventor_cuda/SoCudaIterate.h>
#include <inventor_cuda/SoCudaPanes.h>
#include <inventor_cuda/SoCudaState.h>
#include <inventor_cuda/SoCudaVolume.h>

#include <algorithm>

#include "editing/Visibility.h"

namespace viewer {
namespace {

/// A shape that uses the object. A visible shape is preferred.
SoFieldContainer* shapeThatHolds(const SceneIndex& scene, const SoFieldContainer& object) {
  std::vector<SoFieldContainer*> shapes;
  for (const SoSFNode* use : scene.usesOf(object)) {
    if (drawsArray(*use->getContainer())) shapes.push_back(use->getContainer());
  }
  std::ranges::stable_partition(shapes, [&](const auto* shape) { return !liesInPanes(scene, *shape); });
  std::ranges::stable_partition(shapes, [&](const auto* shape) { return isShown(scene, *shape) != false; });
  return shapes.empty() ? nullptr : shapes.front();
}

/// For a group, a transform or a clip plane: the first shape in or after it.
SoFieldContainer* shapeThatFollows(const SceneIndex& scene, const SoFieldContainer& object) {
  const std::vector<Place> places = outerPlacesOf(scene, object);
  if (places.empty()) return nullptr;
  const SoGroup* const group = places.front().group;
  for (int index = places.front().index; index < group->getNumChildren(); ++index) {
    for (SoFieldContainer* part : objectsUnder(*group->getChild(index))) {
      if (drawsArray(*part)) return part;
    }
  }
  return nullptr;
}

}  // namespace

bool takesArray(const SoField& field) {
  SoFieldContainer* const owner = field.getContainer();
  if (!dynamic_cast<const SoSFNode*>(&field) ||
      (!dynamic_cast<inventor_cuda::ErrorSource*>(owner) && !dynamic_cast<SoCudaAnnotation*>(owner)))
    return false;
  const std::string name = nameOf(field);
  return name != "context" && name != "colorMap" && name != "state" && (name != "like" || !drawsArray(*owner));
}

std::vector<SoSFNode*> inputFieldsOf(const SoFieldContainer& object) {
  std::vector<SoSFNode*> inputs;
  for (const auto& [name, field] : fieldsOf(object)) {
    if (takesArray(*field)) inputs.push_back(static_cast<SoSFNode*>(field));
  }
  return inputs;
}

SoCudaNode* firstInputOf(const SoFieldContainer& object) {
  for (const SoSFNode* field : inputFieldsOf(object)) {
    if (auto* input = dynamic_cast<SoCudaNode*>(field->getValue())) return input;
  }
  return nullptr;
}

bool needsIteration(SoCudaNode& node) {
  const std::vector<SoFieldContainer*> upstream = objectsUnder(node);
  std::vector<SoCudaState*> states = thoseOfType<SoCudaState>(upstream);
  for (const SoCudaIterate* iteration : thoseOfType<SoCudaIterate>(upstream))
    std::erase(states, iteration->state.getValue());
  return !states.empty();
}

std::optional<inventor_cuda::Layout> layoutOf(SoCudaNode& node) {
  return needsIteration(node) || node.getError() ? std::nullopt : node.getLayout();
}

bool drawsArray(const SoFieldContainer& object) {
  return dynamic_cast<const inventor_cuda::ErrorSource*>(&object) && dynamic_cast<const SoNode*>(&object) &&
         !dynamic_cast<const SoCudaNode*>(&object);
}

bool areLabels(const inventor_cuda::Layout& layout) {
  return layout.description.meaning == inventor_cuda::Meaning::LABELS;
}

bool isSegmented(SoCudaNode& array) {
  const std::optional<inventor_cuda::Layout> layout = needsIteration(array) ? std::nullopt : array.getLayout();
  return layout && (areLabels(*layout) || layout->description.isOfRegions);
}

SoCudaNode& valuesBehind(SoCudaNode& array) {
  SoCudaNode* node = &array;
  while (isSegmented(*node) && firstInputOf(*node)) node = firstInputOf(*node);
  return *node;
}

bool liesInPanes(const SceneIndex& scene, const SoFieldContainer& object) {
  return std::ranges::any_of(scene.all<SoCudaPanes>(), [&](SoCudaPanes* panes) { return leadsTo(*panes, object); });
}

bool isCompositeVolume(const SoFieldContainer* shape) {
  const auto* volume = dynamic_cast<const SoCudaVolume*>(shape);
  return volume && volume->mode.getValue() == SoCudaVolume::COMPOSITE;
}

Subject subjectOf(const SceneIndex& scene, SoFieldContainer& selected) {
  for (const Link& link : scene.linksTo(selected)) {
    if (auto* map = dynamic_cast<SoCudaColorMap*>(&selected); map && link.field && nameOf(*link.field) == "channelMaps")
      return {firstInputOf(*link.from), link.from, map, link.index, true};
  }
  Subject subject{dynamic_cast<SoCudaNode*>(&selected), nullptr, dynamic_cast<SoCudaColorMap*>(&selected)};
  subject.shape = drawsArray(selected) ? &selected : shapeThatHolds(scene, selected);
  if (!subject.array && !subject.shape) subject.array = firstInputOf(selected);
  if (!subject.array && !subject.shape && !subject.colors) subject.shape = shapeThatFollows(scene, selected);
  if (!subject.shape) return subject;

  auto* const colors = nodeIn<SoCudaNode>(*subject.shape, "colors");
  SoCudaNode* const colored = colors ? colors : firstInputOf(*subject.shape);
  if (!subject.array) subject.array = colored;
  if (subject.array != colored) return {subject.array, subject.shape};
  subject.colors = nodeIn<SoCudaColorMap>(*subject.shape, "colorMap");
  if (subject.colors && colored == nodeIn<SoCudaNode>(*subject.shape, "vertices")) subject.coloredComponent = 2;
  return subject;
}

}  // namespace viewer
