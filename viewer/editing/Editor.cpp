#include <fmt/format.h>
#include <fmt/ranges.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaIterate.h>
#include <inventor_cuda/SoCudaMeshShape.h>
#include <inventor_cuda/SoCudaMonitor.h>
#include <inventor_cuda/Watch.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/rendering/Cameras.h>
#include <inventor_cuda/toolkit/scene/SceneFile.h>
#include <inventor_cuda/toolkit/views/Layouts.h>

#include <algorithm>

#include "Toolkit.h"
#include "editing/EditorState.h"
#include "editing/Figures.h"
#include "editing/Filters.h"
#include "editing/Outlining.h"
#include "editing/Views.h"

namespace viewer {
namespace {

std::string linesOf(const std::vector<Message>& messages, const std::function<bool(Message::Kind)>& counts) {
  constexpr int most = 4;
  std::vector<std::string> lines;
  int count = 0;
  for (const Message& message : messages) {
    if (counts(message.kind) && ++count <= most) lines.push_back(message.text);
  }
  if (count > most) lines.push_back(fmt::format("and {} more", count - most));
  return fmt::to_string(fmt::join(lines, "\n"));
}

std::set<Figure> figuresAmong(const std::vector<LayerRow>& layers, const SceneIndex& scene) {
  std::set<Figure> shown;
  for (const LayerRow& row : layers) {
    for (const Figure figure : {Figure::PANES, Figure::AXES, Figure::SCALE_BAR}) {
      if (row.isShown == true && scene.find(row.id)->isOfType(typeOf(figure))) shown.insert(figure);
    }
  }
  return shown;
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

/// Leaves out the failures of nodes, which are shown at the node.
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
  if (showsPreview()) return false;
  const bool hasOtherScene = state_->survey();
  const bool hasOtherMeasures = state_->isStudying && state_->updateMeasures();
  return state_->current.study.update(state_->isStudying ? state_->subject() : Subject()) || hasOtherScene ||
         hasOtherMeasures;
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
  if (const auto due = state.current.nextFrameAt; due && canDraw)
    soonest = std::chrono::duration<double>(*due - std::chrono::steady_clock::now()).count();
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
      .layers = layersOf(document.scene(), state.current.layouts),
      .areas = state.current.areas,
      .hasVolume = state.panes() ||
                   std::ranges::any_of(state.current.anchors,
                                       [](const Anchor& anchor) { return anchor.isGrid && isVolume(anchor.layout); }),
      .isFlat = state.isFlat(),
      .hasWindow = state.windowed().colors != nullptr,
      .readout = state.current.readout,
      .table = state.current.table,
      .pickedLabel = state.current.pickedLabel,
      .profile = state.current.profile,
      .isOrthographic = isOrthographic(document.stage().camera()),
      .timeline = state.timeline(),
      .isPreview = document.showsPreview() || document.showsCoarseFilters(),
      .isSharpening = document.isSharpening(),
      .lacksRoom = document.lacksRoom(),
      .frameMilliseconds = state.frameMilliseconds};
  describeDevice(snapshot);
  snapshot.figures = figuresAmong(snapshot.layers, document.scene());
  if (state.current.crosshair)
    snapshot.crosshair = placeOnScreen(document.stage().viewVolume(), *state.current.crosshair);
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
    const bool plays = iteration->steps.isConnected() ? document.followsTime() && !state.clock.isPaused()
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
