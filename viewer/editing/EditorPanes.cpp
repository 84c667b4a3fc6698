#include <inventor_cuda/SoCudaSlice.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/rendering/SceneQueries.h>
#include <inventor_cuda/toolkit/views/Layouts.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "Toolkit.h"
#include "editing/EditorState.h"

namespace viewer {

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
  const std::optional<inventor_cuda::Layout> layout =
      found ? firstInputOf(*panes->getSlices()[0])->getLayout() : std::nullopt;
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

}  // namespace viewer
