#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaSlice.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <regex>
#include <vector>

#include "Failure.h"
#include "Messages.h"
#include "ReadProgress.h"
#include "commands/Commands.h"
#include "commands/FrameStats.h"
#include "graphics/EmptyScene.h"
#include "graphics/Framebuffer.h"
#include "graphics/HeadlessContext.h"
#include "graphics/Stage.h"
#include "scene/Clock.h"
#include "scene/FieldEdits.h"
#include "scene/Scene.h"

namespace viewer {
namespace {

/// The names of the pictures.
class Names {
 public:
  /// %d, %4d or %04d stands for the frame's number. Before a letter, as in "100%done", %d is only text.
  explicit Names(const Options& options) : name_(options.output), frames_(options.frames.value_or(1)) {
    static const std::regex place("%(?:0?([1-9])d|d(?![A-Za-z]))");
    std::regex_search(name_, place_, place);
  }
  Names(const Names&) = delete;
  Names& operator=(const Names&) = delete;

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
      outputs.push_back({of(frame)});
    if (!SoCuda::checkOutputs(outputs, scene)) throw ReportedFailure();
  }

 private:
  std::string name_;
  std::smatch place_;
  int frames_;
};

/// What could be drawn helps to find the fault, but is not worth a picture that is there.
void save(const Framebuffer& picture, const std::string& name) {
  if (std::error_code ignored; anythingFailed() && std::filesystem::exists(name, ignored))
    throw Failure("the scene has failed, so \"" + inventor_cuda::printable(name) + "\" was not replaced");
  picture.save(name);
}

}  // namespace

void render(const Options& options) {
  const Names names(options);
  names.check(0, nullptr);
  const HeadlessContext context(options.deviceIndex);
  const Framebuffer target(options.size, options.samples);
  ReadProgress progress;
  const WatchedWork work(progress);
  const Scene scene(options);
  names.check(0, &scene.root());
  const int frames = options.frames.value_or(1);
  const auto advanceTo = [&](int frame) {
    for (const Sweep& sweep : options.sweeps) {
      setNumber(scene.field(sweep.target), std::lerp(sweep.from, sweep.to, frame / std::max(frames - 1.0, 1.0)));
    }
    setSceneTime(options.time + frame / options.framesPerSecond);
  };

  // A slice that moves along the line of sight would grow, and then pass the camera.
  const bool followsSlice = options.viewAxis && std::ranges::any_of(options.sweeps, [&](const Sweep& sweep) {
                              return scene.field(sweep.target).getContainer()->isOfType(SoCudaSlice::getClassTypeId());
                            });

  FrameStats stats;
  stats.beginFrame();
  Stage stage(scene.root(), options, scene.framing());
  warnIfEmpty(stage);
  for (int frame = 0; frame < frames; ++frame) {
    if (frame > 0) {
      stats.beginFrame();
      if (frame % Names::batch == 0) names.check(frame, &scene.root());
      advanceTo(frame);
      if (followsSlice) stage.viewAll();
    }
    target.bind();
    stage.drawComplete(options.size);
    stats.endFrame();
    if (const std::string name = names.of(frame); !name.empty()) save(target, name);
  }
  if (options.stats) stats.print();
}

}  // namespace viewer
