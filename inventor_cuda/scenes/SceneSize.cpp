#include "inventor_cuda/scenes/SceneSize.h"

#include <Inventor/engines/SoEngine.h>
#include <Inventor/engines/SoNodeEngine.h>
#include <Inventor/nodes/SoArray.h>
#include <Inventor/nodes/SoMultipleCopy.h>

#include <algorithm>

#include "interop/Error.h"
#include "interop/Text.h"
#include "inventor_cuda/core/FieldList.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/scenes/SceneLimits.h"

namespace inventor_cuda {
namespace {

using Objects = GraphFold::Objects;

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

}  // namespace inventor_cuda
