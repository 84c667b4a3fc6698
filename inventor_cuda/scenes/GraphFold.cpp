#include "inventor_cuda/scenes/GraphFold.h"

#include <Inventor/engines/SoEngineOutput.h>
#include <Inventor/fields/SoMFNode.h>
#include <Inventor/fields/SoSFNode.h>
#include <Inventor/misc/SoChildList.h>
#include <Inventor/nodes/SoNode.h>

#include <algorithm>

#include "inventor_cuda/core/FieldList.h"

namespace inventor_cuda {

void GraphFold::add(SoFieldContainer& root) {
  constexpr double unfinished = -1;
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

GraphFold::Objects childrenOf(const SoFieldContainer& object) {
  const auto* node = dynamic_cast<const SoNode*>(&object);
  const SoChildList* children = node ? node->getChildren() : nullptr;
  GraphFold::Objects found;
  for (int index = 0; children && index < children->getLength(); ++index) found.push_back((*children)[index]);
  return found;
}

GraphFold::Objects allLinksFrom(const SoFieldContainer& object) {
  GraphFold::Objects found = childrenOf(object);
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

}  // namespace inventor_cuda
