#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaIterate.h>
#include <inventor_cuda/SoCudaMeshShape.h>
#include <inventor_cuda/SoCudaMonitor.h>
#include <inventor_cuda/Watch.h>

#include <algorithm>

#include "Failure.h"
#include "editing/EditorState.h"
#include "editing/Filters.h"
#include "editing/Outlining.h"
#include "editing/Views.h"
#include "graphics/CameraMoves.h"
#include "scene/SceneFile.h"

namespace viewer {
namespace {

std::string linesOf(const std::vector<Message>& messages, const std::function<bool(Message::Kind)>& counts) {
  constexpr int most = 4;
  std::string lines;
  int count = 0;
  for (const Message& message : messages) {
    if (counts(message.kind) && ++count <= most) lines += (lines.empty() ? "" : "\n") + message.text;
  }
  return count > most ? lines + "\nand " + std::to_string(count - most) + " more" : lines;
}

void describeDevice(Snapshot& snapshot) {
  const inventor_cuda::DeviceProperties device = SoCuda::getDefaultDevice();
  const inventor_cuda::Counters counters = SoCuda::getCounters();
  snapshot.device = device.isCuda() ? device.name : "CPU: " + device.name;
  if (counters.handOvers > 0) snapshot.hasInterop = counters.stagedHandOvers == 0;
  snapshot.bytesHeld = counters.bytesHeld;
  snapshot.budget = static_cast<std::int64_t>(SoCuda::getBudget());
}

}  // namespace

Editor::Editor(const Options& options) : state_(std::make_unique<State>()) {
  SoCudaMonitor::setTiming(true);
  state_->load(options, false);
}

Editor::~Editor() { SoCudaMonitor::setTiming(false); }

void Editor::perform(const std::function<void(Editor&)>& command) {
  state_->tellOfWarnings();
  try {
    command(*this);
  } catch (const ReportedFailure& failure) {
    const std::string cause = linesOf(state_->messages.take(), [](auto kind) { return kind != Message::Kind::NOTICE; });
    if (cause.empty() && inventor_cuda::StopCheck()()) return;
    state_->tell(Notice::Kind::FAILURE, cause.empty() ? failure.what() : cause);
  } catch (const std::exception& error) {
    printMessage(std::string("error: ") + error.what());
    state_->messages.take();
    state_->tell(Notice::Kind::FAILURE, error.what());
  }
}

/// A node's failure is not among them, since it shows at the node.
void Editor::State::tellOfWarnings() {
  const std::string warnings = linesOf(messages.take(), [](auto kind) { return kind != Message::Kind::ERROR; });
  if (!warnings.empty()) tell(Notice::Kind::WARNING, warnings);
}

Subject Editor::State::subject() const {
  return document->selected() ? subjectOf(document->scene(), *document->selected()) : Subject();
}

SoCudaNode& Editor::State::selectedArray() const {
  SoCudaNode* const array = subject().array;
  if (!array) throw Failure("select an array first, or a shape that shows one");
  return *array;
}

bool Editor::study() {
  return !showsPreview() && state_->current.study.update(state_->isStudying ? state_->subject() : Subject());
}

void Editor::setStudying(bool isStudying) { state_->isStudying = isStudying; }

void Editor::noteFrameTime(double milliseconds) { state_->frameMilliseconds = milliseconds; }

std::optional<double> Editor::secondsUntilDue(bool canDraw) const {
  const State& state = *state_;
  // An engine that changes its output only now and then, as a blinker's does, still needs the time.
  constexpr double tickSeconds = 1.0 / 60;
  const bool isRunning =
      (!state.clock.isPaused() && state.document->followsTime()) || state.current.playedSimulation != ObjectId::NONE;
  std::optional<double> soonest = canDraw && isRunning ? std::optional(tickSeconds) : std::nullopt;
  for (const std::optional<double>& seconds : {state.watch.secondsUntilDue(), state.current.study.secondsUntilDue()}) {
    if (seconds) soonest = std::min(*seconds, soonest.value_or(*seconds));
  }
  return soonest;
}

Snapshot Editor::snapshot() {
  State& state = *state_;
  const Document& document = *state.document;
  const History& history = document.history();
  state.tellOfWarnings();
  state.checkFileOnNews();
  Snapshot snapshot{
      .opening = state.opening,
      .path = document.options().file,
      .canSaveInPlace = document.isSceneFile() && hasInventorName(document.options().file) && !document.isBehindFile(),
      .isEdited = history.isEdited(),
      .hasChangedOnDisk = state.current.hasChangedOnDisk,

      .undoLabel = history.nextToUndo() ? history.nextToUndo()->label : "",
      .redoLabel = history.nextToRedo() ? history.nextToRedo()->label : "",
      .untrustedSources = document.untrustedSources(),
      .notice = state.notice,
      .outline = document.outline(),
      .runs = runStatesOf(document.computing()),
      .isOrthographic = isOrthographic(document.stage().camera()),
      .followsTime = document.followsTime(),
      .isPreview = document.showsPreview() || document.showsCoarseFilters(),
      .isSharpening = document.isSharpening(),
      .lacksRoom = document.lacksRoom(),
      .isPaused = state.clock.isPaused(),
      .seconds = state.clock.seconds(),
      .frameMilliseconds = state.frameMilliseconds};
  describeDevice(snapshot);
  for (const Plane& plane : state.current.planes) {
    if (const std::optional<PlaneHandle> handle = plane.handle()) snapshot.planes.push_back(*handle);
  }
  if (const std::optional<Probe>& probe = state.current.probe) {
    if (const std::optional<SbVec2f> place = placeOnScreen(document.stage().viewVolume(), probe->world))
      snapshot.probe = {*place, probe->text};
  }
  if (!document.selected()) return snapshot;

  const Subject subject = state.subject();
  const ArrayFacts* facts = state.current.study.factsOf(subject.array);
  Inspection inspection = inspect(document.scene(), *document.selected(), state.current.pages, facts);
  if (auto* iteration = dynamic_cast<SoCudaIterate*>(subject.array); iteration && facts && facts->problem.empty()) {
    const bool plays = iteration->steps.isConnected() ? snapshot.followsTime && !snapshot.isPaused
                                                      : state.current.playedSimulation == idOf(iteration);
    inspection.simulation = {facts->stepCount, plays};
  }
  snapshot.selection = std::move(inspection);
  snapshot.selectsMesh = dynamic_cast<SoCudaMeshShape*>(subject.shape) != nullptr;
  if (subject.array) snapshot.filters = filterOffers();
  if (facts) snapshot.array = *facts;
  if (facts && facts->problem.empty()) snapshot.views = viewOffers(facts->layout);
  return snapshot;
}

}  // namespace viewer
