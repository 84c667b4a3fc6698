#include "inventor_cuda/formats/scenes/SceneSize.h"

#include <Inventor/engines/SoEngine.h>
#include <Inventor/engines/SoNodeEngine.h>
#include <Inventor/fields/SoMFNode.h>
#include <Inventor/fields/SoSFNode.h>
#include <Inventor/misc/SoChildList.h>
#include <Inventor/nodes/SoArray.h>
#include <Inventor/nodes/SoMultipleCopy.h>

#include <algorithm>
#include <unordered_set>

#include "interop/Error.h"
#include "interop/Text.h"
#include "inventor_cuda/core/FieldList.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/formats/scenes/SceneLimits.h"

namespace inventor_cuda {
namespace {

using Objects = GraphFold::Objects;

constexpr double unfinished = -1;

Objects childrenOf(const SoFieldContainer& object) {
  const auto* node = dynamic_cast<const SoNode*>(&object);
  const SoChildList* children = node ? node->getChildren() : nullptr;
  Objects found;
  for (int index = 0; children && index < children->getLength(); ++index) found.push_back((*children)[index]);
  return found;
}

Objects allLinksFrom(const SoFieldContainer& object) {
  Objects found = childrenOf(object);
  for (const auto& [name, field] : fieldsOf(object)) {
    SoField* master = nullptr;
    SoEngineOutput* output = nullptr;
    if (field->getConnectedField(master)) found.push_back(master->getContainer());
    if (field->getConnectedEngine(output)) found.push_back(output->getFieldContainer());
    if (field->isOfType(SoSFNode::getClassTypeId())) found.push_back(static_cast<SoSFNode*>(field)->getValue());
    if (!field->isOfType(SoMFNode::getClassTypeId())) continue;
    const auto& nodes = *static_cast<SoMFNode*>(field);
    for (int index = 0; index < nodes.getNum(); ++index) found.push_back(nodes[index]);
  }
  return found;
}

/// One for each field that an engine drives, directly or through other fields.
Objects enginesThatDrive(const SoFieldContainer& object) {
  Objects found;
  for (auto [name, field] : fieldsOf(object)) {
    // Fields may drive each other in a ring.
    SoField* master = nullptr;
    for (int step = 0; step < scene_limits::depth && field->getConnectedField(master); ++step) field = master;
    if (SoEngineOutput* output = nullptr; field->getConnectedEngine(output))
      found.push_back(output->getFieldContainer());
  }
  return found;
}

double traversalsOfChildren(const SoFieldContainer& object) {
  // Asking a connected field would run its engines.
  const auto along = [](const SoSFShort& count) {
    return count.isConnected() ? 1.0 : std::max(1.0, 1.0 * count.getValue());
  };
  if (const auto* array = dynamic_cast<const SoArray*>(&object))
    return along(array->numElements1) * along(array->numElements2) * along(array->numElements3);
  const auto* copies = dynamic_cast<const SoMultipleCopy*>(&object);
  return copies && !copies->matrix.isConnected() ? std::max(1, copies->matrix.getNum()) : 1;
}

double visitsOf(const SoFieldContainer& object, GraphFold::Below children) {
  const double visits = 1 + traversalsOfChildren(object) * children.sum;
  if (visits <= scene_limits::visits) return visits;
  throw Error(concat(describe(object), " holds more than the limit of ", scene_limits::visits,
                     " nodes, counting each use of a shared one"));
}

double noticesOf(const SoFieldContainer& engine, GraphFold::Below drivers) {
  if (drivers.sum <= scene_limits::notices) return std::max(1.0, drivers.sum);
  throw Error(concat("changes reach the engine ", describe(engine), " by more than the limit of ",
                     scene_limits::notices, " ways through shared engines"));
}

void refuseGroupCycle(const SoFieldContainer& group) {
  throw Error(concat(describe(group), " holds itself, which makes a cycle"));
}

}  // namespace

void GraphFold::add(SoFieldContainer& root) {
  struct Step {
    SoFieldContainer* object;
    Objects links;
    std::size_t next = 0;
    Below below;
  };
  if (!values_.emplace(&root, unfinished).second) return;
  std::vector<Step> trail{{&root, rules_.linksFrom(root)}};
  while (!trail.empty()) {
    Step& step = trail.back();
    double value = 0;
    if (step.next == step.links.size()) {
      value = values_[step.object] = rules_.valueOf(*step.object, step.below);
      trail.pop_back();
    } else if (SoFieldContainer* const link = step.links[step.next++]) {
      const auto [known, isNew] = values_.emplace(link, unfinished);
      if (isNew) trail.push_back({link, rules_.linksFrom(*link)});
      if (!isNew && known->second == unfinished && rules_.noticeCycle) rules_.noticeCycle(*link);
      value = std::max(known->second, 0.0);
    }
    if (trail.empty()) break;
    Below& below = trail.back().below;
    below = {below.sum + value, std::max(below.most, value)};
  }
}

SceneSize::SceneSize()
    : visits_({childrenOf, visitsOf, refuseGroupCycle}),
      notices_({enginesThatDrive, noticesOf}),
      depths_({allLinksFrom, [this](SoFieldContainer& object, GraphFold::Below links) {
                 if (links.most >= scene_limits::depth) {
                   throw Error(concat("children, inputs and connections lead on from ", describe(object),
                                      " for more than the limit of ", scene_limits::depth, " levels"));
                 }
                 visits_.add(object);
                 if (dynamic_cast<SoEngine*>(&object) || dynamic_cast<SoNodeEngine*>(&object)) notices_.add(object);
                 return links.most + 1;
               }}) {}

Objects holdersFirst(const Objects& objects) {
  const std::unordered_set<const SoFieldContainer*> wanted(objects.begin(), objects.end());
  Objects order;
  GraphFold walk({allLinksFrom, [&](SoFieldContainer& object, GraphFold::Below /*links*/) {
                    if (wanted.contains(&object)) order.push_back(&object);
                    return 0.0;
                  }});
  for (SoFieldContainer* object : objects) walk.add(*object);
  std::ranges::reverse(order);
  return order;
}

}  // namespace inventor_cuda
