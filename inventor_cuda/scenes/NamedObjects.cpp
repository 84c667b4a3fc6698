#include "inventor_cuda/scenes/NamedObjects.h"

#include <Inventor/engines/SoEngine.h>
#include <Inventor/fields/SoField.h>
#include <Inventor/lists/SoFieldList.h>
#include <Inventor/misc/SoProtoInstance.h>

#include <algorithm>
#include <unordered_set>

#include "inventor_cuda/core/FieldList.h"

namespace inventor_cuda {
namespace {

using Objects = GraphFold::Objects;

/// The same objects, each before those that it leads to.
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

bool drivesOthersByField(const SoFieldContainer& object) {
  for (const NamedField& named : fieldsOf(object)) {
    SoFieldList driven;
    for (int index = 0, count = named.field->getForwardConnections(driven); index < count; ++index) {
      if (driven[index]->getContainer() != &object) return true;
    }
  }
  return false;
}

}  // namespace

NamedObjects::~NamedObjects() {
  for (const SoFieldContainer* object : holdersFirst(kept_)) {
    // A connection holds no reference to such a source, which Coin leaves alive without one.
    const bool mustStay = object->getRefCount() == 1 && drivesOthersByField(*object);
    mustStay ? object->unrefNoDelete() : object->unref();
  }
}

void NamedObjects::keep(SoBase* object) {
  // Coin decides in its own way when global fields and the instances of a PROTO end.
  const bool isNode = dynamic_cast<SoNode*>(object) && !dynamic_cast<SoProtoInstance*>(object);
  if (!isNode && !dynamic_cast<SoEngine*>(object)) return;
  object->ref();
  kept_.push_back(static_cast<SoFieldContainer*>(object));
}

}  // namespace inventor_cuda
