#include <inventor_cuda/SoCudaIterate.h>
#include <inventor_cuda/toolkit/Failure.h>

#include <cmath>
#include <utility>

#include "Toolkit.h"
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

SoCudaIterate* Editor::State::freeSimulation() const {
  for (SoCudaIterate* iteration : thoseOfType<SoCudaIterate>(document->computing())) {
    if (!iteration->steps.isConnected() && document->scene().includedFrom(*iteration).empty() &&
        !needsIteration(*iteration))
      return iteration;
  }
  return nullptr;
}

std::optional<Timeline> Editor::State::timeline() const {
  using enum Timeline::Kind;
  // The timeline's end doubles when it is passed, so that the slider's knob visibly moves.
  const auto endFor = [&](double now, double least) {
    return least * std::exp2(std::ceil(std::log2(std::max({now, current.furthestTime, least}) / least)));
  };
  if (document->followsTime())
    return Timeline{SECONDS, clock.seconds(), endFor(clock.seconds(), 10), !clock.isPaused()};
  if (const Series& series = current.series; series.frameCount() > 0)
    return Timeline{FRAMES, 1.0 * series.frame(), series.frameCount() - 1.0, current.nextFrameAt.has_value(),
                    framesPerSecond};
  const SoCudaIterate* const iteration = freeSimulation();
  if (!iteration) return std::nullopt;
  const double steps = std::floor(iteration->steps.getValue());
  return Timeline{STEPS, steps, endFor(steps, 100), current.playedSimulation == idOf(iteration)};
}

void Editor::seek(double position) {
  const std::optional<Timeline> timeline = state_->timeline();
  if (!timeline) return;
  state_->current.furthestTime = std::max(state_->current.furthestTime, timeline->position);
  state_->current.probe.reset();
  if (timeline->kind == Timeline::Kind::FRAMES)
    return state_->current.series.show(static_cast<int>(std::lround(position)));
  if (timeline->kind == Timeline::Kind::STEPS)
    return change(idOf(state_->freeSimulation()), {{"steps", std::to_string(std::max(std::llround(position), 0LL))}},
                  Gesture::SEEKING);
  state_->clock.jumpTo(position);
  state_->clock.tick();
}

void Editor::setFrameRate(float framesPerSecond) {
  state_->framesPerSecond = std::clamp(framesPerSecond, 0.1F, 120.0F);
}

void Editor::togglePause() {
  const std::optional<Timeline> timeline = state_->timeline();
  if (!timeline) return;
  State::OfScene& current = state_->current;
  if (timeline->kind == Timeline::Kind::SECONDS) {
    state_->clock.setPaused(timeline->isPlaying);
  } else if (timeline->kind == Timeline::Kind::FRAMES) {
    current.nextFrameAt = timeline->isPlaying ? std::nullopt : std::optional(std::chrono::steady_clock::now());
  } else {
    current.hasPlayedAStep = false;
    current.playedSimulation = timeline->isPlaying ? ObjectId::NONE : idOf(state_->freeSimulation());
  }
}

void Editor::stepTime(int steps) {
  // The default frame time of `ivcuda render`.
  constexpr double frameSeconds = 1.0 / 30;
  const std::optional<Timeline> timeline = state_->timeline();
  if (!timeline) return;
  if (timeline->isPlaying) togglePause();
  state_->current.readsAhead = timeline->kind == Timeline::Kind::FRAMES && steps > 0;
  seek(timeline->position + steps * (timeline->kind == Timeline::Kind::SECONDS ? frameSeconds : 1));
}

void Editor::restartTime() { seek(state_->document->followsTime() ? state_->document->options().time : 0); }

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
    // Only the first step is recorded as an edit. Undoing it takes back all steps, whatever is edited meanwhile.
    iteration->steps = iteration->steps.getValue() + 1;
  } else {
    change(played, {oneMoreStep(*iteration)});
  }
  const auto now = std::chrono::steady_clock::now();
  if (state.current.series.frameCount() == 0) state.current.nextFrameAt.reset();
  // A slow frame is never skipped.
  if (auto& due = state.current.nextFrameAt; due && *due <= now) {
    due = std::max(now, *due + std::chrono::microseconds(std::llround(1e6 / state.framesPerSecond)));
    seek((state.current.series.frame() + 1) % state.current.series.frameCount());
    state.current.readsAhead = true;
  }
  state.clock.tick();
  state.document->stage().setInteractive(state.isInteractive);
  return state.document->needsDrawing() || state.isResized;
}

}  // namespace viewer
