#include <inventor_cuda/toolkit/rendering/Cameras.h>
#include <inventor_cuda/toolkit/views/Layouts.h>

#include <algorithm>
#include <utility>

#include "Toolkit.h"
#include "editing/EditorState.h"

namespace viewer {

const SbVec2s& Editor::size() const { return state_->document->stage().size(); }

void Editor::resize(const SbVec2s& size) {
  state_->isResized |= size != this->size();
  state_->document->stage().resize(size);
}

void Editor::orbit(const SbVec2f& drag) {
  const Stage& stage = state_->document->stage();
  state_->isFlat() ? pan(drag) : viewer::orbit(stage.camera(), drag, stage.vertical());
}

void Editor::pan(const SbVec2f& drag) { viewer::pan(state_->document->stage().camera(), drag); }

void Editor::zoom(float factor) { viewer::zoom(state_->document->stage().camera(), factor); }

void Editor::viewAll() {
  state_->document->stage().viewAll();
  if (SoCudaPanes* panes = state_->panes()) {
    panes->zoom = 1;
    panes->center.setDefault(TRUE);
  }
}

CameraView Editor::outlook() const {
  const Stage& stage = state_->document->stage();
  const SoCamera& camera = stage.camera();
  const SbRotation toCamera = camera.orientation.getValue().inverse();
  const float side = focalHeight(camera);
  CameraView outlook{.eyeDistance = isOrthographic(camera) ? INFINITY : camera.focalDistance.getValue() / side,
                     .background = state_->document->options().background};
  toCamera.multVec(stage.vertical(), outlook.vertical);
  if (stage.wasEmpty()) return outlook;
  for (SbVec3f corner : cornersOf(stage.drawnBounds())) {
    toCamera.multVec(corner - camera.position.getValue(), corner);
    outlook.corners.push_back((corner + SbVec3f(0, 0, camera.focalDistance.getValue())) / side);
  }
  return outlook;
}

bool Editor::State::isFlat() const {
  const SbXfBox3f& box = document->stage().drawnBounds();
  const SbVec3f sides = box.isEmpty() ? SbVec3f(0, 0, 0) : box.project().getSize();
  SbVec3f sight;
  document->stage().camera().orientation.getValue().multVec({0, 0, 1}, sight);
  return !current.anchors.empty() && sides[2] < 1e-4F * sides.length() && sight[2] > 0.9999F &&
         std::ranges::all_of(current.anchors,
                             [](const Anchor& anchor) { return anchor.isGrid && !isVolume(anchor.layout); });
}

void Editor::viewHome() {
  state_->document->stage().viewHome();
  state_->document->reindex();
}

void Editor::viewAlong(int axis) { state_->document->stage().viewAlong(axis); }

void Editor::setOrthographic(bool isOrthographic) {
  state_->document->stage().setOrthographic(isOrthographic);
  state_->document->reindex();
}

void Editor::setInteractive(bool isInteractive) { state_->isInteractive = isInteractive; }

bool Editor::drawsCoarsely() const { return state_->document->stage().isInteractive(); }

void Editor::setPatience(double seconds) { state_->patienceSeconds = seconds; }

bool Editor::showsPreview() const { return state_->document->showsPreview(); }

bool Editor::isRefining() const { return showsPreview() && !state_->document->owesPreview(); }

void Editor::draw() {
  State& state = *state_;
  state.isResized = false;
  if (state.patienceSeconds) state.document->setPatience(std::chrono::duration<double>(*state.patienceSeconds));
  if (std::exchange(state.current.readsAhead, false)) state.current.series.readAhead();
  state.document->draw();
  state.current.owesReadout = true;
  // Finding the planes would compute the full result.
  if (showsPreview()) return;
  state.current.planes = state.document->hasPlanes() ? Plane::allOn(state.document->stage()) : std::vector<Plane>();
}

void Editor::probe(const SbVec2f& place) {
  Document& document = *state_->document;
  const std::optional<Probe>& probe = state_->current.probe = probeAt(document.stage(), place);
  if (const std::optional<inventor_cuda::Layout> layout =
          probe && probe->array ? probe->array->getLayout() : std::nullopt) {
    const SbVec3d sample = placeIn(*layout, {1.0 * probe->index[0], 1.0 * probe->index[1], 1.0 * probe->index[2]});
    state_->pickObjectAt(sample);
    if (SoCudaPanes* panes = state_->panes()) panes->position.setExact({sample[0], sample[1], sample[2]});
  }
  SoFieldContainer* const shape = probe ? document.scene().find(probe->shape) : nullptr;
  // Keep the selection if it feeds the clicked shape: a user who tunes a filter wants its fields to stay.
  if (shape && (!document.selected() || !leadsTo(*shape, *document.selected()))) select(idOf(shape));
}

void Editor::dragPlane(ObjectId id, bool tilts, const SbVec2f& drag, Gesture gesture) {
  auto& dragged = state_->current.draggedPlane;
  if (!dragged || dragged->first != gesture || dragged->second.id() != id) {
    const auto found = std::ranges::find(state_->current.planes, id, &Plane::id);
    if (found == state_->current.planes.end()) return;
    dragged.emplace(gesture, *found);
  }
  change(id, {tilts ? dragged->second.tilted(drag) : dragged->second.pushed(drag)}, gesture);
}

void Editor::stepPlane(int steps) {
  const std::vector<Plane> planes = Plane::allOn(state_->document->stage());
  if (planes.empty() || state_->panes()) return pagePane(state_->current.pointer.value_or(Spot()).pane, steps);
  const auto selected = std::ranges::find(planes, idOf(state_->document->selected()), &Plane::id);
  const Plane& plane = selected == planes.end() ? planes.front() : *selected;
  change(plane.id(), {plane.stepped(steps)}, Gesture::STEPPING_PLANE);
}

}  // namespace viewer
