#include <inventor_cuda/SoCudaRegions.h>
#include <inventor_cuda/SoCudaRuler.h>
#include <inventor_cuda/SoCudaSlice.h>
#include <inventor_cuda/Watch.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "Failure.h"
#include "editing/EditorState.h"
#include "editing/Figures.h"
#include "editing/Filters.h"
#include "editing/Tables.h"
#include "graphics/SceneQueries.h"
#include "scene/Layouts.h"

namespace viewer {
namespace {

void setPlace(inventor_cuda::ExactVec3f& field, const SbVec3d& place) {
  field.setExact({place[0], place[1], place[2]});
}

SbVec3d placeInPane(const SoCudaPanes::Pane& pane, const SbVec2f& fromTop) {
  return pane.placeAt({fromTop[0], 1 - fromTop[1]});
}

Area areaOf(int pane, const SbViewportRegion& viewport) {
  const SbVec2f& low = viewport.getViewportOrigin();
  const SbVec2f& size = viewport.getViewportSize();
  return {pane, {low[0], 1 - low[1] - size[1]}, size};
}

std::vector<SoCudaNode*> arraysOf(const SoCudaPanes& panes) {
  std::vector<SoCudaNode*> arrays;
  for (const SoCudaSlice* layer : panes.getSlices()) {
    if (SoCudaNode* array = firstInputOf(*layer)) arrays.push_back(array);
  }
  return arrays;
}

/// With the others that lie in the same world.
std::string readoutOf(const Probe& probe, const std::vector<Anchor>& anchors) {
  const std::optional<inventor_cuda::Layout> layout = probe.array ? probe.array->getLayout() : std::nullopt;
  if (!layout) {
    std::string line = probe.text;
    for (std::size_t at = 0; (at = line.find('\n')) != std::string::npos;) line.replace(at, 1, "   ");
    return line;
  }
  const auto own = std::ranges::find(anchors, probe.array, &Anchor::array);
  std::vector arrays{probe.array};
  for (const Anchor& other : anchors) {
    if (own != anchors.end() && other.isGrid && other.toScene.equals(own->toScene, 1e-4F) &&
        std::ranges::count(arrays, other.array) == 0)
      arrays.push_back(other.array);
  }
  return readoutAt(arrays, placeIn(*layout, {1.0 * probe.index[0], 1.0 * probe.index[1], 1.0 * probe.index[2]}));
}

}  // namespace

SoCudaPanes* Editor::State::panes() const {
  if (document->scene().all<SoCudaPanes>().empty()) return nullptr;
  const Ref<SoPath> path = findFirst(document->scene().root(), SoCudaPanes::getClassTypeId());
  return path ? static_cast<SoCudaPanes*>(tailOf(*path)) : nullptr;
}

std::optional<SoCudaPanes::Pane> Editor::State::paneAcross(int axis) const {
  const SoCudaPanes* const node = panes();
  for (const SoCudaPanes::Pane& pane :
       node ? node->getPanes(document->stage().size()) : std::vector<SoCudaPanes::Pane>()) {
    if (pane.axis == axis) return pane;
  }
  return std::nullopt;
}

bool Editor::State::survey() {
  const SceneIndex& scene = document->scene();
  if (current.surveyed == scene.root().getNodeId()) return false;
  current.anchors = anchorsUnder(document->stage().root());
  current.layouts = layoutsForLayers(scene);
  // A frame that fails is no end of the series.
  if (Series found(scene.objects()); found.frameCount() > 0 || !current.series.hasFailedAmong(scene.objects()))
    current.series = std::move(found);
  current.areas = {{}};
  current.crosshair.reset();
  if (const SoCudaPanes* node = panes()) {
    const SbViewportRegion whole(1024, 1024);
    current.areas.clear();
    if (const std::optional<SbViewportRegion> rest = node->getSceneViewport(whole))
      current.areas.push_back(areaOf(Area::scene, *rest));
    for (const SoCudaPanes::Pane& pane : node->getPanes(whole))
      current.areas.push_back(areaOf(pane.axis, pane.viewport));
    if (!current.anchors.empty() && node->crosshair.getValue())
      current.anchors[0].toScene.multVecMatrix(SbVec3f(node->getPosition()), current.crosshair.emplace());
  }
  if (!inventor_cuda::StopCheck()()) current.surveyed = scene.root().getNodeId();
  return true;
}

bool Editor::State::updateMeasures() {
  bool hasNews = false;
  if (std::exchange(current.owesReadout, false)) {
    std::string text;
    if (const std::optional<SoCudaPanes::Pane> pane =
            current.pointer ? paneAcross(current.pointer->pane) : std::nullopt) {
      text = readoutAt(arraysOf(*panes()), placeInPane(*pane, current.pointer->place));
    } else if (const std::optional<Probe> probe =
                   current.pointer ? probeAt(document->stage(), current.pointer->place) : std::nullopt) {
      text = readoutOf(*probe, current.anchors);
    }
    hasNews = std::exchange(current.readout, text) != text;
  }

  const std::vector<SoCudaRegions*> regions = document->scene().all<SoCudaRegions>();
  auto* array = dynamic_cast<SoCudaNode*>(document->selected());
  if (!array ||
      layoutOf(*array).value_or(inventor_cuda::Layout()).description.meaning != inventor_cuda::Meaning::TABLE) {
    // The last one stays while the user tunes what leads to it.
    array = current.table ? dynamic_cast<SoCudaNode*>(document->scene().find(current.table->id)) : nullptr;
    if (!array && !regions.empty()) array = regions.back();
  }
  const auto* ruler = dynamic_cast<SoCudaRuler*>(document->selected());
  const std::pair<SbUniqueId, SbUniqueId> wanted(array ? array->getNodeId() : 0, ruler ? ruler->getNodeId() : 0);
  if (wanted == current.measured) return hasNews;
  auto profile = wanted.second == current.measured.second ? current.profile : ruler ? profileAlong(*ruler) : nullptr;
  auto table = wanted.first == current.measured.first ? current.table : array ? tableOf(*array) : nullptr;
  if (inventor_cuda::StopCheck()()) return hasNews;
  if (table != current.table) current.pickedLabel.reset();
  current.table = std::move(table);
  current.profile = std::move(profile);
  current.measured = wanted;
  return true;
}

void Editor::hover(const std::optional<Spot>& spot) {
  state_->current.pointer = spot;
  state_->current.owesReadout = true;
}

void Editor::showFigure(Figure figure, bool isToShow) {
  const SceneIndex& scene = state_->document->scene();
  const auto found = std::ranges::find_if(
      scene.objects(), [&](const SoFieldContainer* object) { return object->isOfType(typeOf(figure)); });
  if (found != scene.objects().end()) return setShown(idOf(*found), isToShow);
  if (!isToShow) return;
  state_->edit("Add " + shortNameOf(typeOf(figure)), Gesture::NONE,
               [&](Edit& edit) { addFigure(edit, scene, figure); });
  Stage& stage = state_->document->stage();
  if (figure == Figure::PANES || !stage.ownsCamera()) return;
  // In perspective a length holds at one depth only.
  setOrthographic(true);
  if (figure == Figure::AXES) stage.viewAll();
}

void Editor::moveCrosshair(const Spot& spot) {
  const std::optional<SoCudaPanes::Pane> pane = state_->paneAcross(spot.pane);
  if (!pane) return;
  SoCudaPanes& panes = *state_->panes();
  setPlace(panes.position, placeInPane(*pane, spot.place));
  setPlace(panes.position, panes.getPosition());
  state_->pickObjectAt(panes.getPosition());
}

void Editor::pagePane(int pane, int steps) {
  SoCudaPanes* const panes = state_->panes();
  if (!panes) return;
  const int shown = panes->shown.getValue();
  const std::optional<SoCudaPanes::Pane> found = state_->paneAcross(shown != SoCudaPanes::ALL ? shown
                                                                    : pane == Area::scene     ? 2
                                                                                              : pane);
  const std::optional<inventor_cuda::Layout> layout = found ? arraysOf(*panes)[0]->getLayout() : std::nullopt;
  if (!found || !layout) return;
  SbVec3d index = indexAt(*layout, panes->getPosition());
  index[found->arrayAxis] += layout->matrix[found->axis][found->arrayAxis] < 0 ? -steps : steps;
  setPlace(panes->position, placeIn(*layout, {index[0], index[1], index[2]}));
  setPlace(panes->position, panes->getPosition());
}

void Editor::panPane(const Spot& from, const SbVec2f& to) {
  const std::optional<SoCudaPanes::Pane> pane = state_->paneAcross(from.pane);
  if (!pane) return;
  SoCudaPanes& panes = *state_->panes();
  setPlace(panes.center, panes.getCenter() + placeInPane(*pane, from.place) - placeInPane(*pane, to));
}

void Editor::zoomPanes(const Spot& spot, float factor) {
  SoCudaPanes* const panes = state_->panes();
  if (!panes) return;
  const float before = panes->zoom.getValue();
  panes->zoom = std::clamp(before * factor, 0.2F, 1e4F);
  // What lies under the pointer stays there.
  const SbVec2f middle(0.5F, 0.5F);
  panPane({spot.pane, middle + (spot.place - middle) * (panes->zoom.getValue() / before)}, spot.place);
}

void Editor::enlargePane(int pane) {
  if (SoCudaPanes* panes = state_->panes())
    panes->shown = panes->shown.getValue() == SoCudaPanes::ALL ? pane : SoCudaPanes::ALL;
}

Subject Editor::State::windowed() const {
  const SoCudaPanes* const node = panes();
  const std::vector<SoCudaSlice*> layers = node ? node->getSlices() : std::vector<SoCudaSlice*>();
  SoNode* const shape = !layers.empty() ? layers[0] : isFlat() ? current.anchors[0].shape.get() : nullptr;
  auto* map = shape ? nodeIn<SoCudaColorMap>(*shape, "colorMap") : nullptr;
  return map && map->map.getValue() != SoCudaColorMap::LABELS ? Subject{firstInputOf(*shape), shape, map} : Subject();
}

void Editor::dragWindow(const SbVec2f& drag, Gesture gesture) {
  const Subject subject = state_->windowed();
  if (!subject.colors || !subject.array) return;
  auto& [held, range] = state_->current.draggedWindow;
  if (std::exchange(held, gesture) != gesture) range = subject.colors->range.getExact();
  if (range[0] >= range[1]) {
    const inventor_cuda::Statistics all =
        Overview(*subject.array).node().getStatistics().value_or(inventor_cuda::Statistics());
    range = {all.min, all.max};
  }
  const double width = range[1] - range[0];
  if (std::isnormal(width))
    state_->setWindow(std::midpoint(range[0], range[1]) + 2 * drag[1] * width, width * std::pow(16, drag[0]), gesture);
}

void Editor::setWindow(double level, double width) { state_->setWindow(level, width, Gesture::NONE); }

void Editor::State::setWindow(double level, double width, Gesture gesture) {
  SoCudaColorMap* const map = windowed().colors;
  if (!map) throw Failure("there are no slices and no image whose contrast could be set");
  document->editable(idOf(map));
  const double low = level - width / 2;
  if (map->scale.getValue() == SoCudaColorMap::LOG && low <= 0) return;
  edit("Change the contrast", gesture, [&](Edit& change) {
    change.remember(map->range);
    map->range.disconnect();
    map->range.setExact({static_cast<float>(low), static_cast<float>(low + width)});
    document->usersValues().note(map->range);
  });
}

void Editor::fitWindow() {
  const Subject subject = state_->windowed();
  if (!subject.colors) return;
  state_->document->editable(idOf(subject.colors));
  state_->edit("Fit the contrast", Gesture::NONE, [&](Edit& edit) { fitToValues(edit, subject); });
}

void Editor::dragRuler(const Spot& from, const SbVec2f& to, Gesture gesture) {
  state_->survey();
  const std::optional<SoCudaPanes::Pane> pane = state_->paneAcross(from.pane);
  const std::vector<Anchor>& anchors = state_->current.anchors;
  const auto placeOf = [&](const SbVec2f& place) -> std::optional<SbVec3d> {
    if (pane) return placeInPane(*pane, place);
    const Stage& stage = state_->document->stage();
    std::optional<Probe> hit = probeAt(stage, place);
    if (!hit) return std::nullopt;
    (anchors.empty() ? stage.placement() : anchors[0].toScene).inverse().multVecMatrix(SbVec3f(hit->world), hit->world);
    return SbVec3d(hit->world);
  };
  const std::optional<SbVec3d> start = placeOf(from.place);
  const std::optional<SbVec3d> end = placeOf(to);
  if (!start) state_->tell(Notice::Kind::NEWS, "A ruler starts on something that shows.");
  if (!start || !end) return;

  const SceneIndex& scene = state_->document->scene();
  auto& [held, id] = state_->current.draggedRuler;
  auto* old = held == gesture ? dynamic_cast<SoCudaRuler*>(scene.find(id)) : nullptr;
  const Ref<SoCudaRuler> ruler(old ? old : new SoCudaRuler);
  state_->edit("Add a ruler", gesture, [&](Edit& edit) {
    if (!old) ruler->setName(scene.freeName("ruler").c_str());
    if (!old) addAnnotation(edit, scene, *ruler);
    edit.remember(ruler->end);
    setPlace(ruler->start, *start);
    setPlace(ruler->end, *end);
    select(idOf(ruler.get()));
  });
  state_->current.draggedRuler = {gesture, idOf(ruler.get())};
}

void Editor::measure() {
  state_->survey();
  Document& document = *state_->document;
  const std::vector<Anchor>& anchors = state_->current.anchors;
  SoCudaNode* const scan = anchors.empty() ? nullptr : &valuesBehind(*anchors[0].array);
  auto& array = static_cast<SoCudaNode&>(document.editable(idOf(&state_->selectedArray())));
  const inventor_cuda::Layout layout = array.getLayout().value_or(inventor_cuda::Layout());
  if (layout.description.meaning == inventor_cuda::Meaning::TABLE)
    throw Failure(labelOf(array) + " is a table already");
  if (layout.components > 1)
    throw Failure("objects are found in one channel; select the file, and set its field channel");
  state_->edit("Measure " + labelOf(array), Gesture::NONE,
               [&](Edit& edit) { select(idOf(&addMeasurement(edit, document.scene().root(), array, scan))); });
}

void Editor::State::pickObjectAt(const SbVec3d& place) {
  const auto* regions =
      current.table ? dynamic_cast<SoCudaRegions*>(document->scene().find(current.table->id)) : nullptr;
  SoCudaNode* const labels = regions ? firstInputOf(*regions) : nullptr;
  const std::vector<double> values = labels ? valuesAt(*labels, place) : std::vector<double>();
  current.pickedLabel = values.empty() || values[0] == 0 ? std::nullopt : std::optional(values[0]);
}

void Editor::showObject(double label) {
  const std::shared_ptr<const Table> table = state_->current.table;
  if (!table || !table->isOfObjects) return;
  std::size_t row = 0;
  while (row < table->rowCount() && table->at(row, 0) != label) ++row;
  if (row == table->rowCount()) return;
  const auto first = static_cast<std::size_t>(std::ranges::find(table->names, "centroidX") - table->names.begin());
  const SbVec3d centroid(table->at(row, first), table->at(row, first + 1), table->at(row, first + 2));

  const std::vector<Anchor>& anchors = state_->current.anchors;
  // Others may hide it.
  if (!anchors.empty() && anchors[0].isGrid && isVolume(anchors[0].layout)) showFigure(Figure::PANES, true);
  state_->survey();
  state_->current.pickedLabel = label;
  if (SoCudaPanes* panes = state_->panes()) {
    setPlace(panes->position, centroid);
    if (panes->zoom.getValue() > 1) setPlace(panes->center, centroid);
  }
  if (anchors.empty()) return;
  Probe& mark = state_->current.probe.emplace(table->id, SbVec3f(0, 0, 0), "label " + std::to_string(std::llround(label)));
  anchors[0].toScene.multVecMatrix(SbVec3f(centroid), mark.world);
}

}  // namespace viewer
