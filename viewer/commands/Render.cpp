#include <inventor_cuda/SoCudaSlice.h>

#include <algorithm>
#include <cmath>
#include <regex>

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

/// The name with the frame's number in place of %d or %04d, or nothing if it has no such place.
std::optional<std::string> numbered(const std::string& name, int frame) {
  static const std::regex place("%(0[1-9])?d");
  std::smatch found;
  if (!std::regex_search(name, found, place)) return std::nullopt;
  const std::string digits = std::to_string(frame);
  const std::size_t width = std::max<std::size_t>(found[1].matched ? std::stoul(found[1]) : 0, digits.size());
  return found.prefix().str() + std::string(width - digits.size(), '0') + digits + found.suffix().str();
}

}  // namespace

void render(const Options& options) {
  const HeadlessContext context(options.deviceIndex);
  const Framebuffer target(options.size, options.samples);
  const ReadProgress progress;
  const Scene scene(options);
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
      advanceTo(frame);
      if (followsSlice) stage.viewAll();
    }
    target.bind();
    stage.drawComplete(options.size);
    stats.endFrame();
    if (const std::optional<std::string> name = numbered(options.output, frame); name || frame == frames - 1) {
      target.save(name.value_or(options.output));
    }
  }
  if (options.stats) stats.print();
}

}  // namespace viewer
