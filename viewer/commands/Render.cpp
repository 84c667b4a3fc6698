#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaSlice.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/Messages.h>
#include <inventor_cuda/toolkit/rendering/HeadlessContext.h>
#include <inventor_cuda/toolkit/rendering/Photo.h>
#include <inventor_cuda/toolkit/rendering/Renderer.h>
#include <inventor_cuda/toolkit/rendering/Stage.h>
#include <inventor_cuda/toolkit/scene/Clock.h>
#include <inventor_cuda/toolkit/scene/FieldEdits.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <regex>
#include <vector>

#include "ReadProgress.h"
#include "Toolkit.h"
#include "commands/Commands.h"
#include "commands/FrameStats.h"
#include "editing/Figures.h"
#include "scene/Movie.h"
#include "scene/Scene.h"
#include "scene/Series.h"

namespace viewer {
namespace {

/// The names of the pictures.
class Names {
 public:
  /// %d, %4d or %04d stands for the frame's number. Before a letter, as in "100%done", %d is only text.
  Names(std::string name, int frames) : name_(std::move(name)), frames_(frames) {
    static const std::regex place("%(?:0?([1-9])d|d(?![A-Za-z]))");
    if (!namesMovie(name_)) std::regex_search(name_, place_, place);
  }
  Names(const Names&) = delete;
  Names& operator=(const Names&) = delete;

  bool takesAllFrames() const { return !place_.empty() || namesMovie(name_); }

  /// Empty for a frame that is not written.
  std::string of(int frame) const {
    if (place_.empty()) return frame == frames_ - 1 ? name_ : "";
    const std::string digits = std::to_string(frame);
    const std::size_t width = std::max<std::size_t>(place_[1].matched ? std::stoul(place_[1]) : 0, digits.size());
    return place_.prefix().str() + std::string(width - digits.size(), '0') + digits + place_.suffix().str();
  }

  /// A long film's names are checked this many at a time.
  static constexpr int batch = 1 << 16;

  void check(int firstFrame, SoNode* scene) const {
    std::vector<SoCuda::Output> outputs;
    for (int frame = place_.empty() ? frames_ - 1 : firstFrame; frame < frames_ && outputs.size() < batch; ++frame)
      outputs.push_back({.filename = of(frame), .isBytes = namesMovie(name_)});
    if (!SoCuda::checkOutputs(outputs, scene)) throw ReportedFailure();
  }

 private:
  std::string name_;
  std::smatch place_;
  int frames_;
};

/// A picture of a failed scene helps to find the fault, but must not replace an existing file.
void spareIfFailed(const std::string& name) {
  if (std::error_code ignored; anythingFailed() && std::filesystem::exists(name, ignored))
    throw Failure("the scene has failed, so \"" + inventor_cuda::printable(name) + "\" was not replaced");
}

/// A series of frames plays unless the options animate something else or pick a frame.
bool playsSeries(const Options& options) {
  return (options.frames ? namesMovie(options.output) : Names(options.output, 1).takesAllFrames()) &&
         !options.orbitDegrees && options.sweeps.empty() &&
         std::ranges::count(options.assignments, "frame", &Assignment::field) == 0;
}

int frameCountOf(const Options& options, const Series& series) {
  if (options.frames || series.frameCount() > 0) return options.frames.value_or(series.frameCount());
  const bool moves = options.orbitDegrees || (namesMovie(options.output) && !followersOfTime().empty());
  if (namesMovie(options.output) && !moves)
    throw UsageError("nothing moves in the scene, so a movie needs --orbit 360, or --sweep with --frames");
  constexpr double usualSeconds = 4;
  return moves && Names(options.output, 1).takesAllFrames()
             ? static_cast<int>(std::clamp(usualSeconds * options.framesPerSecond, 1.0, 1e6))
             : 1;
}

bool sweepsSliceHeadOn(const Options& options, const Scene& scene) {
  return options.viewAxis && std::ranges::any_of(options.sweeps, [&](const Sweep& sweep) {
           return scene.field(sweep.target).getContainer()->isOfType(SoCudaSlice::getClassTypeId());
         });
}

/// The angle to turn before a frame. Whole turns end one step short, so that the movie loops.
double turnBefore(int frame, int frames, double degrees) {
  if (frames == 1) return degrees;
  return frame == 0 ? 0 : degrees / (std::fmod(degrees, 360) == 0 ? frames : frames - 1);
}

}  // namespace

void render(const Options& options) {
  Names(options.output, options.frames.value_or(1)).check(0, nullptr);
  const HeadlessContext context(options.deviceIndex);
  const Framebuffer target(options.size, options.samples);
  ReadProgress progress;
  const WatchedWork work(progress);
  if (playsSeries(options)) muteNoticeOfFrames();
  const Scene scene(options, addFigures);
  const Series series = playsSeries(options) ? Series(scene.objects()) : Series();
  const int frames = frameCountOf(options, series);
  const Names names(options.output, frames);
  names.check(0, &scene.root());
  std::optional<Movie> movie;
  if (namesMovie(options.output)) movie.emplace(options.output, options.size, options.framesPerSecond);
  const auto advanceTo = [&](int frame) {
    for (const Sweep& sweep : options.sweeps) {
      setNumber(scene.field(sweep.target), std::lerp(sweep.from, sweep.to, frame / std::max(frames - 1.0, 1.0)));
    }
    setSceneTime(options.time + frame / options.framesPerSecond);
  };

  // A slice that moves along the line of sight would grow, and then pass the camera.
  const bool followsSlice = sweepsSliceHeadOn(options, scene);

  FrameStats stats;
  stats.beginFrame();
  Stage stage(scene.root(), options, scene.framing());
  warnIfEmpty(stage);
  for (int frame = 0; frame < frames; ++frame) {
    if (frame > 0 && frame % Names::batch == 0) names.check(frame, &scene.root());
    if (frame > 0) {
      stats.beginFrame();
      advanceTo(frame);
      if (followsSlice) stage.viewAll();
    }
    series.show(frame);
    if (frame + 1 < frames) series.readAhead();
    if (options.orbitDegrees) stage.turn(turnBefore(frame, frames, *options.orbitDegrees));
    target.bind();
    stage.drawComplete(options.size);
    stats.endFrame();
    progress.showFrames(frame + 1, frames);
    if (movie) movie->add(target.readRgb());
    const std::string name = names.of(frame);
    if (name.empty()) continue;
    spareIfFailed(name);
    movie ? movie->finish() : Photo(stage, target, options.isTransparent).save(name);
  }
  if (options.stats) stats.print();
}

}  // namespace viewer
