#include "editing/Removal.h"

#include <Inventor/fields/SoMFNode.h>

#include <algorithm>
#include <ranges>

#include "editing/Arrays.h"
#include "editing/Visibility.h"

namespace viewer {

void removeObject(Edit& edit, const SceneIndex& scene, SoFieldContainer& object) {
  const bool isArray = dynamic_cast<SoCudaNode*>(&object) != nullptr;
  SoCudaNode* const input = firstInputOf(object);
  for (const Link& link : scene.linksTo(object) | std::views::reverse) {
    if (!link.field) continue;
    edit.remember(*link.field);
    if (link.kind == Link::Kind::CONNECTION) {
      link.field->disconnect();
    } else if (auto* many = dynamic_cast<SoMFNode*>(link.field)) {
      many->deleteValues(link.index, 1);
    } else {
      edit.setNode(*static_cast<SoSFNode*>(link.field), isArray ? input : nullptr);
    }
  }
  std::vector<Place> places = outerPlacesOf(scene, object);
  std::ranges::sort(places, std::greater(), &Place::index);
  for (const Place& place : places) edit.removeChild(*place.group, place.index);
  if (input) keepInScene(edit, scene.root(), *input);
}

void keepInScene(Edit& edit, SoGroup& root, SoCudaNode& array) {
  if (!leadsTo(root, array) && !needsIteration(array)) edit.appendChild(root, array);
}

}  // namespace viewer
