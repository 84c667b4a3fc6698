#include <Inventor/SbDPMatrix.h>
#include <inventor_cuda/SoCudaCalculator.h>
#include <inventor_cuda/SoCudaRegions.h>
#include <inventor_cuda/SoCudaRuler.h>
#include <inventor_cuda/SoCudaSlice.h>
#include <inventor_cuda/Watch.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/rendering/SceneQueries.h>
#include <inventor_cuda/toolkit/views/Layouts.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "Toolkit.h"
#include "editing/EditorState.h"
#include "editing/Figures.h"
#include "editing/Filters.h"
#include "editing/Tables.h"

namespace viewer {
namespace {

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

/// The readout also lists the other visible arrays that share the probed array's coordinates.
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

bool Editor::State::survey() {
  const SceneIndex& scene = document->scene();
  if (current.surveyed == scene.root().getNodeId()) return false;
  current.anchors = anchorsUnder(document->stage().root());
  current.layouts = layoutsForLayers(scene);
  std::vector<SoFieldContainer*> used = document->computing();
  std::erase_if(used, [&](const SoFieldContainer* object) { return scene.usesOf(*object).empty(); });
  // Keep the series if its current frame cannot be read, so that the user can move to another frame.
  if (!current.series.isStuckIn(used)) current.series = Series(used);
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
    // The last table stays visible while the user tunes the nodes that feed it.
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
  // In perspective, a scale is correct at one depth only.
  setOrthographic(true);
  if (figure == Figure::AXES) stage.viewAll();
}

void Editor::dragRuler(const Spot& from, const SbVec2f& to, Gesture gesture) {
  state_->survey();
  const std::optional<SoCudaPanes::Pane> pane = state_->paneAcross(from.pane);
  const std::vector<Anchor>& anchors = state_->current.anchors;
  const auto placeOf = [&](const SbVec2f& place) -> std::optional<SbVec3d> {
    if (pane) return placeInPane(*pane, place);
    const Stage& stage = state_->document->stage();
    const std::optional<Probe> hit = probeAt(stage, place);
    if (!hit) return std::nullopt;
    SbVec3d found;
    SbDPMatrix(anchors.empty() ? stage.placement() : anchors[0].toScene)
        .inverse()
        .multVecMatrix(SbVec3d(hit->world), found);
    return found;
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
  SoCudaNode* array = &state_->selectedArray();
  // If a mask is laid over the selected scan, measure the mask.
  for (SoCudaFile* file : array == scan ? document.scene().all<SoCudaFile>() : std::vector<SoCudaFile*>()) {
    const std::vector<SoSFNode*> uses = document.scene().usesOf(*file);
    if (!uses.empty() &&
        std::ranges::all_of(uses, [](const SoSFNode* use) { return showsFlat(*use->getContainer()); }) &&
        isSegmented(*file))
      array = file;
  }
  document.editable(idOf(array));
  const inventor_cuda::Layout layout = array->getLayout().value_or(inventor_cuda::Layout());
  const Subject subject = state_->subject();
  if (layout.description.meaning == inventor_cuda::Meaning::TABLE)
    throw Failure(labelOf(*array) + " is a table already");
  if (layout.components > 1 && !subject.isChannel)
    throw Failure("objects are found in one channel, so select its row first");
  const std::string label = labelOf(*array);
  state_->edit("Measure " + label, Gesture::NONE, [&](Edit& edit) {
    if (layout.components > 1) {
      auto* channel = new SoCudaCalculator;
      channel->setName(document.scene().freeName("channel").c_str());
      channel->a = array;
      channel->expression = ("a[" + std::to_string(subject.coloredComponent.value_or(0)) + ']').c_str();
      edit.appendChild(document.scene().root(), *(array = channel));
    }
    select(idOf(&addMeasurement(edit, document.scene().root(), *array, scan)));
  });
  state_->tell(Notice::Kind::NEWS, "Measured " + label);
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
  // In a volume, other objects may hide this one, so show slices.
  if (!anchors.empty() && anchors[0].isGrid && isVolume(anchors[0].layout)) showFigure(Figure::PANES, true);
  state_->survey();
  state_->current.pickedLabel = label;
  if (SoCudaPanes* panes = state_->panes()) {
    setPlace(panes->position, centroid);
    if (panes->zoom.getValue() > 1) setPlace(panes->center, centroid);
  }
  if (anchors.empty()) return;
  Probe& mark =
      state_->current.probe.emplace(table->id, SbVec3f(0, 0, 0), "label " + std::to_string(std::llround(label)));
  anchors[0].toScene.multVecMatrix(SbVec3f(centroid), mark.world);
}

}  // namespace viewer
