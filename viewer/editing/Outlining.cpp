#include "editing/Outlining.h"

#include <Inventor/nodes/SoShape.h>
#include <inventor_cuda/SoCudaMonitor.h>

#include <ranges>
#include <unordered_set>

#include "editing/Arrays.h"
#include "editing/Visibility.h"

namespace viewer {
namespace {

OutlineRow::Role roleOf(const SoFieldContainer& object) {
  using enum OutlineRow::Role;
  if (dynamic_cast<const SoCudaNode*>(&object)) return ARRAY;
  if (drawsArray(object) || dynamic_cast<const SoShape*>(&object)) return SHAPE;
  return dynamic_cast<const SoNode*>(&object) ? OTHER : ENGINE;
}

/// Leaves out connections to a node's field or to the clock, whose sources are not children in the tree.
std::vector<Link> linksBelow(SoFieldContainer& object) {
  std::vector<Link> links = linksFrom(object);
  std::erase_if(links, [](const Link& link) {
    return link.kind == Link::Kind::CONNECTION && !link.field->isConnectedFromEngine();
  });
  return links;
}

}  // namespace

Outline outlineOf(const SceneIndex& scene) {
  Outline rows;
  std::unordered_set<const SoFieldContainer*> seen{&scene.root()};
  std::vector<std::pair<Link, int>> open;
  const auto openBelow = [&](SoFieldContainer& object, int depth) {
    const std::vector<Link> links = linksBelow(object);
    for (const Link& link : links | std::views::reverse) open.emplace_back(link, depth);
    return !links.empty();
  };
  for (openBelow(scene.root(), 0); !open.empty();) {
    const auto [link, depth] = open.back();
    open.pop_back();
    SoFieldContainer* const hidden = childHiddenBy(*link.to);
    SoFieldContainer& object = hidden ? *hidden : *link.to;
    const bool isRepeat = !seen.insert(&object).second;
    rows.push_back({idOf(&object), depth, link.field ? nameOf(*link.field) : "", object.getName().getString(),
                    shortNameOf(object.getTypeId()), roleOf(object), !isRepeat && openBelow(object, depth + 1),
                    isRepeat, isShown(scene, object)});
  }
  return rows;
}

std::map<ObjectId, RunState> runStatesOf(const std::vector<SoFieldContainer*>& objects) {
  std::map<ObjectId, RunState> states;
  for (const SoFieldContainer* object : objects) {
    if (const std::optional<SoCudaMonitor::LastRun> run = SoCudaMonitor::getLastRun(*object))
      states[idOf(object)] = {run->error, run->failedUpstream, run->milliseconds};
  }
  return states;
}

}  // namespace viewer
