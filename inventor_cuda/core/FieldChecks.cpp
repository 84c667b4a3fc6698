#include "inventor_cuda/core/FieldChecks.h"

#include <Inventor/engines/SoEngineOutput.h>
#include <inventor_cuda/SoCudaNode.h>

#include <unordered_set>
#include <vector>

#include "inventor_cuda/core/FieldList.h"

namespace inventor_cuda {

bool dependsOn(const SoField& start, const std::function<bool(const SoField&)>& isSought) {
  std::unordered_set<const SoField*> seen;
  std::vector<const SoField*> open{&start};
  const auto openAll = [&](const SoFieldContainer& object) {
    for (const NamedField& named : fieldsOf(object)) open.push_back(named.field);
  };
  while (!open.empty()) {
    const SoField* field = open.back();
    open.pop_back();
    if (!seen.insert(field).second) continue;
    if (isSought(*field)) return true;
    SoField* master = nullptr;
    SoEngineOutput* output = nullptr;
    if (field->getConnectedField(master)) open.push_back(master);
    if (field->getConnectedEngine(output)) openAll(*output->getFieldContainer());
    const auto* nodeField = dynamic_cast<const SoSFNode*>(field);
    const auto* input = nodeField ? dynamic_cast<const SoCudaNode*>(nodeField->getValue()) : nullptr;
    if (input) openAll(*input);
  }
  return false;
}

void requireNoFeedback(const SoFieldContainer& owner) {
  const auto holdsOwner = [&](const SoField& field) {
    const auto* input = dynamic_cast<const SoSFNode*>(&field);
    return input && dynamic_cast<const SoCudaNode*>(input->getValue()) == &owner;
  };
  for (const NamedField& named : fieldsOf(owner)) {
    if (named.field->isConnected() && dependsOn(*named.field, holdsOwner)) {
      throw FieldError(*named.field, "it is driven by this node's own result, which makes a cycle");
    }
  }
}

}  // namespace inventor_cuda
