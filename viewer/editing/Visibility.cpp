#include "editing/Visibility.h"

#include <Inventor/nodes/SoCamera.h>
#include <Inventor/nodes/SoSwitch.h>
#include <inventor_cuda/SoCudaHistogram.h>
#include <inventor_cuda/SoCudaRegions.h>
#include <inventor_cuda/toolkit/Failure.h>

#include <algorithm>
#include <ranges>

#include "Toolkit.h"
#include "editing/Arrays.h"

namespace viewer {

SoNode* childHiddenBy(const SoFieldContainer& object) {
  if (object.getTypeId() != SoSwitch::getClassTypeId() || object.getName() != "") return nullptr;
  const auto& hider = static_cast<const SoSwitch&>(object);
  const bool hides =
      hider.getNumChildren() == 1 && !hider.whichChild.isConnected() && hider.whichChild.getValue() == SO_SWITCH_NONE;
  return hides ? hider.getChild(0) : nullptr;
}

std::optional<bool> isShown(const SceneIndex& scene, const SoFieldContainer& object) {
  if (!scene.includedFrom(object).empty()) return std::nullopt;
  if (dynamic_cast<const SoCudaNode*>(&object)) {
    SoCudaNode* const input = firstInputOf(object);
    // A measurement cannot be put into a chain, since the array's shapes could not show it.
    const bool measures = dynamic_cast<const SoCudaRegions*>(&object) || dynamic_cast<const SoCudaHistogram*>(&object);
    if (!input || measures) return std::nullopt;
    // If nothing else reads the node or its input, there is no chain to leave or to join.
    const bool isUsed = !scene.usesOf(object).empty();
    return isUsed || scene.usesOf(*input).size() > 1 ? std::optional(isUsed) : std::nullopt;
  }
  const std::vector<Place> places = scene.placesOf(object);
  if (places.empty() || dynamic_cast<const SoCamera*>(&object) || dynamic_cast<const SoCudaColorMap*>(&object))
    return std::nullopt;
  return std::ranges::any_of(places, [](const Place& place) { return !childHiddenBy(*place.group); });
}

std::vector<Place> outerPlacesOf(const SceneIndex& scene, const SoFieldContainer& object) {
  std::vector<Place> places;
  for (const Place& place : scene.placesOf(object)) {
    const std::vector<Place> outer = childHiddenBy(*place.group) ? scene.placesOf(*place.group) : std::vector{place};
    places.insert(places.end(), outer.begin(), outer.end());
  }
  return places;
}

void hideChild(Edit& edit, const SceneIndex& scene, SoNode& child) {
  for (const Place& place : scene.placesOf(child)) {
    if (childHiddenBy(*place.group)) continue;
    auto* hider = new SoSwitch;
    hider->whichChild = SO_SWITCH_NONE;
    hider->addChild(&child);
    edit.replaceChild(*place.group, place.index, *hider);
  }
}

void showChild(Edit& edit, const SceneIndex& scene, SoNode& child) {
  for (const Place& place : outerPlacesOf(scene, child)) edit.replaceChild(*place.group, place.index, child);
}

void bypass(Edit& edit, const SceneIndex& scene, SoCudaNode& node) {
  if (needsIteration(node)) throw Failure("a node of an iteration's step can be removed, and not set aside");
  if (scene.placesOf(node).empty()) edit.appendChild(scene.root(), node);
  for (SoSFNode* use : scene.usesOf(node)) edit.setNode(*use, firstInputOf(node));
}

void putIntoChain(Edit& edit, const SceneIndex& scene, SoCudaNode& node, const std::vector<SoSFNode*>& preferred) {
  std::vector<SoSFNode*> uses = scene.usesOf(*firstInputOf(node));
  std::erase_if(uses, [&](const SoSFNode* use) { return !takesArray(*use) || leadsTo(node, *use->getContainer()); });
  const auto isPreferred = [&](const SoSFNode* use) { return std::ranges::count(preferred, use) > 0; };
  if (std::ranges::any_of(uses, isPreferred)) std::erase_if(uses, std::not_fn(isPreferred));
  for (SoSFNode* use : uses) edit.setNode(*use, &node);
  const std::vector<Place> places = uses.empty() ? std::vector<Place>() : scene.placesOf(node);
  for (const Place& place : places | std::views::reverse) edit.removeChild(*place.group, place.index);
}

}  // namespace viewer
