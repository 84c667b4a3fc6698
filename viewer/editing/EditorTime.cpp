#include <inventor_cuda/SoCudaIterate.h>

#include <cmath>
#include <utility>

#include "Failure.h"
#include "editing/EditorState.h"

namespace viewer {
namespace {

SoCudaIterate& asSimulation(SoCudaNode& array) {
  auto* iteration = dynamic_cast<SoCudaIterate*>(&array);
  if (!iteration) throw Failure("select an iteration first");
  return *iteration;
}

FieldEdit oneMoreStep(const SoCudaIterate& iteration) {
  return {"steps", std::to_string(std::floor(iteration.steps.getValue()) + 1)};
}

}  // namespace

void Editor::togglePause() { state_->clock.setPaused(!state_->clock.isPaused()); }

void Editor::stepTime() {
  // That of `ivcuda render`.
  constexpr double frameSeconds = 1.0 / 30;
  state_->clock.setPaused(true);
  state_->clock.jumpTo(state_->clock.seconds() + frameSeconds);
  state_->clock.tick();
}

void Editor::restartTime() {
  state_->clock.jumpTo(state_->document->options().time);
  state_->clock.tick();
}

void Editor::playSimulation(bool plays) {
  const SoCudaIterate& iteration = asSimulation(state_->selectedArray());
  if (iteration.steps.isConnected()) return state_->clock.setPaused(!plays);
  state_->document->editable(idOf(&iteration));
  state_->current.hasPlayedAStep = false;
  state_->current.playedSimulation = plays ? idOf(&iteration) : ObjectId::NONE;
}

void Editor::stepSimulation() {
  const SoCudaIterate& iteration = asSimulation(state_->selectedArray());
  playSimulation(false);
  iteration.steps.isConnected() ? stepTime() : change(idOf(&iteration), {oneMoreStep(iteration)});
}

void Editor::restartSimulation() {
  const SoCudaIterate& iteration = asSimulation(state_->selectedArray());
  if (iteration.steps.isConnected()) return restartTime();
  change(idOf(&iteration), {{"steps", "0"}});
}

bool Editor::tick() {
  State& state = *state_;
  ObjectId& played = state.current.playedSimulation;
  auto* iteration = dynamic_cast<SoCudaIterate*>(state.document->scene().find(played));
  if (!iteration || iteration->steps.isConnected() || !layoutOf(*iteration)) {
    played = ObjectId::NONE;
  } else if (std::exchange(state.current.hasPlayedAStep, true) && state.document->history().isEdited()) {
    // Undoing the first step takes back all of these, whatever else is tuned meanwhile.
    iteration->steps = iteration->steps.getValue() + 1;
  } else {
    change(played, {oneMoreStep(*iteration)});
  }
  state.clock.tick();
  state.document->stage().setHurried(state.isHurried);
  return state.document->needsDrawing() || state.isResized;
}

}  // namespace viewer
