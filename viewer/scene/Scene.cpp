#include "scene/Scene.h"

#include <Inventor/engines/SoEngineOutput.h>
#include <Inventor/fields/SoMFNode.h>
#include <Inventor/fields/SoSFNode.h>
#include <Inventor/lists/SoFieldList.h>
#include <Inventor/misc/SoChildList.h>
#include <inventor_cuda/SoCuda.h>

#include <algorithm>
#include <set>
#include <unordered_set>

#include "Failure.h"
#include "scene/Clock.h"
#include "scene/DataScene.h"
#include "scene/FieldEdits.h"
#include "scene/SceneFile.h"

namespace viewer {
namespace {

std::vector<SoFieldContainer*> referencesOf(const SoFieldContainer& object) {
  std::vector<SoFieldContainer*> found;
  SoFieldList fields;
  for (int index = 0, count = object.getFields(fields); index < count; ++index) {
    SoField* master = nullptr;
    SoEngineOutput* output = nullptr;
    if (fields[index]->getConnectedField(master)) found.push_back(master->getContainer());
    if (fields[index]->getConnectedEngine(output)) found.push_back(output->getFieldContainer());
    if (const auto* single = dynamic_cast<const SoSFNode*>(fields[index])) found.push_back(single->getValue());
    const auto* many = dynamic_cast<const SoMFNode*>(fields[index]);
    for (int item = 0; many && item < many->getNum(); ++item) found.push_back((*many)[item]);
  }
  const auto* node = dynamic_cast<const SoNode*>(&object);
  const SoChildList* children = node ? node->getChildren() : nullptr;
  for (int index = 0; children && index < children->getLength(); ++index) found.push_back((*children)[index]);
  return found;
}

std::string listOf(const std::set<std::string>& names) {
  constexpr int most = 30;
  std::string list;
  int listed = 0;
  for (const std::string& name : names) {
    if (++listed > most) return list + " and more";
    list += (list.empty() ? "" : ", ") + name;
  }
  return list.empty() ? "none" : list;
}

ViewWishes wishesOf(const Options& options) {
  constexpr int leastSideForLegend = 400;
  ViewWishes wishes{.hasRoomForLegend = std::min(options.size[0], options.size[1]) >= leastSideForLegend};
  for (const Assignment& assignment : options.assignments) {
    wishes.names.insert(assignment.node);
    wishes.settings[assignment.node + '.' + assignment.field] = assignment.value;
  }
  for (const Sweep& sweep : options.sweeps) wishes.names.insert(sweep.target.node);
  for (const Save& save : options.saves) wishes.names.insert(save.node);
  wishes.names.insert(options.prints.begin(), options.prints.end());
  return wishes;
}

}  // namespace

Scene::Scene(const Options& options) {
  const bool isScene = isSceneFile(options.file);
  {
    const SoCuda::EngineHold hold;
    // Engines take the time of their making as their start.
    setSceneTime(0);
    root_ = isScene ? readSceneFile(options.file) : makeDataScene(options.file);
    applyEdits(options, [&](const std::string& name) { return isScene || precedesDataView(name); });
    // A rotor starts at the first tick that it sees, and takes a start at 0 for none.
    constexpr double shortestTick = 1e-6;
    setSceneTime(shortestTick);
    setSceneTime(options.time);
  }
  if (isScene) return;
  const ViewWishes wishes = wishesOf(options);
  if (options.command != Options::Command::RUN || !std::ranges::all_of(wishes.names, precedesDataView))
    framing_ = addDataView(*root_, wishes);
  applyEdits(options, std::not_fn(precedesDataView));
}

void Scene::applyEdits(const Options& options, const std::function<bool(const std::string&)>& isForNode) const {
  for (const Assignment& assignment : options.assignments) {
    if (isForNode(assignment.node)) setFromText(field(assignment), assignment.value);
  }
  for (const Sweep& sweep : options.sweeps) {
    if (isForNode(sweep.target.node)) setNumber(field(sweep.target), sweep.from);
  }
}

std::vector<SoFieldContainer*> Scene::objects() const {
  std::vector<SoFieldContainer*> found;
  std::unordered_set<SoFieldContainer*> seen;
  for (std::vector<SoFieldContainer*> open{root_.get()}; !open.empty();) {
    SoFieldContainer* const object = open.back();
    open.pop_back();
    if (!object || !seen.insert(object).second) continue;
    found.push_back(object);
    const std::vector<SoFieldContainer*> references = referencesOf(*object);
    open.insert(open.end(), references.rbegin(), references.rend());
  }
  return found;
}

SoFieldContainer& Scene::named(const std::string& name) const {
  SoFieldContainer* last = nullptr;
  std::set<std::string> names;
  for (SoFieldContainer* object : objects()) {
    if (!object->getName() || object->getName() == "realTime") continue;
    names.insert(object->getName().getString());
    if (name == object->getName().getString()) last = object;
  }
  if (!last) throw UsageError("nothing in the scene is named \"" + name + "\"; its DEF names are: " + listOf(names));
  return *last;
}

SoField& Scene::field(const Assignment& target) const {
  const SoFieldContainer& object = named(target.node);
  if (SoField* found = object.getField(target.field.c_str())) return *found;
  std::set<std::string> names;
  SoFieldList fields;
  for (int index = 0, count = object.getFields(fields); index < count; ++index) {
    SbName name;
    object.getFieldName(fields[index], name);
    names.insert(name.getString());
  }
  throw UsageError('"' + target.node + "\" has no field \"" + target.field + "\"; its fields are: " + listOf(names));
}

}  // namespace viewer
