#include "scene/Scene.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/scene/Clock.h>
#include <inventor_cuda/toolkit/scene/FieldEdits.h>
#include <inventor_cuda/toolkit/scene/ObjectGraph.h>
#include <inventor_cuda/toolkit/scene/SceneFile.h>
#include <inventor_cuda/toolkit/views/DataScene.h>

#include <algorithm>
#include <set>

#include "Toolkit.h"

namespace viewer {
namespace {

std::string listOf(const std::set<std::string>& names) {
  constexpr int most = 30;
  if (names.empty()) return "none";
  const auto last = std::ranges::next(names.begin(), most, names.end());
  return fmt::format("{}{}", fmt::join(names.begin(), last, ", "), last == names.end() ? "" : " and more");
}

ViewWishes wishesOf(const Options& options) {
  ViewWishes wishes{.hasRoomForLegend = hasRoomForLegend(options.size[0], options.size[1])};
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

Scene::Scene() : root_(new SoSeparator) {}

Scene::Scene(const Options& options, void (*addFigures)(SoSeparator&, const Options&))
    : isData_(!isSceneFile(options.file)) {
  const bool isScene = !isData_;
  const auto isOfFigure = [&](const std::string& name) {
    return (options.hasAxes && name == "axes") || (options.hasScaleBar && name == "scaleBar") ||
           (options.hasPanes && (name == "panes" || name == "layer" || name == "window"));
  };
  {
    const SoCuda::EngineHold hold;
    // Engines take the time of their making as their start.
    setSceneTime(0);
    root_ = isScene ? readSceneFile(options.file) : makeDataScene(options.file);
    applyEdits(options, [&](const std::string& name) { return isScene ? !isOfFigure(name) : precedesDataView(name); });
    if (options.trustsSource) trustAllUnder(*root_);
    // An SoRotor starts at the first tick that it sees, and treats a start time of 0 as not started.
    constexpr double shortestTick = 1e-6;
    setSceneTime(shortestTick);
    setSceneTime(options.time);
  }
  if (isData_) {
    const ViewWishes wishes = wishesOf(options);
    const bool wantsOnlyData =
        options.command == Options::Command::RUN && std::ranges::all_of(wishes.names, precedesDataView);
    if (options.command != Options::Command::INFO && !wantsOnlyData) framing_ = addDataView(*root_, wishes);
    applyEdits(options, [&](const std::string& name) { return !precedesDataView(name) && !isOfFigure(name); });
  }
  if (addFigures) addFigures(*root_, options);
  applyEdits(options, isOfFigure);
  // In perspective, a scale is correct at one depth only.
  framing_.isOrthographic |= options.hasAxes || options.hasScaleBar;
}

void Scene::applyEdits(const Options& options, const std::function<bool(const std::string&)>& isForNode) const {
  for (const Assignment& assignment : options.assignments) {
    if (isForNode(assignment.node)) setFromText(field(assignment), assignment.value);
  }
  for (const Sweep& sweep : options.sweeps) {
    if (isForNode(sweep.target.node)) setNumber(field(sweep.target), sweep.from);
  }
}

std::vector<SoFieldContainer*> Scene::objects() const { return objectsUnder(*root_); }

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
  for (const NamedField& field : fieldsOf(object)) names.insert(field.name);
  throw UsageError('"' + target.node + "\" has no field \"" + target.field + "\"; its fields are: " + listOf(names));
}

}  // namespace viewer
