#include "inventor_cuda/scenes/FixedClasses.h"

#include <Inventor/engines/SoEngine.h>
#include <Inventor/fields/SoField.h>
#include <Inventor/fields/SoFieldData.h>
#include <Inventor/nodes/SoNode.h>

#include <array>

#include "inventor_cuda/core/FieldReading.h"

namespace inventor_cuda {
namespace {

const SoFieldData* sharedTableOf(SoType type) {
  if (type.isBad() || !type.canCreateInstance()) return nullptr;
  std::array<SoFieldContainer*, 2> pair{};
  for (SoFieldContainer*& object : pair) {
    object = static_cast<SoFieldContainer*>(type.createInstance());
    object->ref();
  }
  const SoFieldData* const table =
      pair[0]->getFieldData() == pair[1]->getFieldData() ? pair[0]->getFieldData() : nullptr;
  for (const SoFieldContainer* object : pair) object->unref();
  return table;
}

}  // namespace

const SoFieldData* FixedClasses::tableOf(const SbName& className) {
  const auto [known, isNew] = tables_.emplace(className.getString(), nullptr);
  if (!isNew) return known->second;
  const SoType node = findKnownType(className, SoNode::getClassTypeId());
  return known->second = sharedTableOf(node.isBad() ? findKnownType(className, SoEngine::getClassTypeId()) : node);
}

bool FixedClasses::isFieldType(const SbName& name) {
  const auto [known, isNew] = fieldTypes_.emplace(name.getString(), false);
  if (isNew) known->second = !findKnownType(name, SoField::getClassTypeId()).isBad();
  return known->second;
}

bool hasField(const SoFieldData& table, const SbName& name) {
  for (int index = 0; index < table.getNumFields(); ++index) {
    if (table.getFieldName(index) == name) return true;
  }
  return false;
}

}  // namespace inventor_cuda
