#pragma once

#include <GL/glew.h>

#include <Inventor/nodes/SoCallback.h>
#include <fmt/format.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/toolkit/rendering/HeadlessContext.h>
#include <inventor_cuda/toolkit/rendering/Renderer.h>

#include <algorithm>

#include "Toolkit.h"
#include "tests/benchmark/Report.h"

namespace benchmark {

inline const SbVec2s frameSize(1920, 1080);
inline const std::string view =
    "PerspectiveCamera { position 0.5 -0.6 1.3  orientation 1 0 0 0.75  nearDistance 0.1  farDistance 5 }"
    "DirectionalLight { } ";

/// Times whole frames, each until OpenGL has finished.
class Frames {
 public:
  explicit Frames(int samples = 1) : target_(frameSize, samples) {}

  void makeCurrent() const { context_.makeCurrent(); }

  /// `change` gets the frame's number. Every way of drawing a row must cover about the same pixels.
  double timeOf(const test::TestScene& scene, const std::function<void(int)>& change) {
    const auto drawNext = [&] {
      change(++frame_);
      renderer_.draw(scene.root(), frameSize, {0, 0, 0});
    };
    const double milliseconds = medianMilliseconds(drawNext, glFinish, 1);
    const std::vector<std::uint8_t> picture = target_.readRgb();
    const std::ptrdiff_t covered = std::ranges::count_if(picture, [](std::uint8_t level) { return level > 0; });
    if (covered == 0 || (covered_ > 0 && std::abs(covered - covered_) > covered_ / 20)) {
      throw inventor_cuda::Error(
          fmt::format("the pictures of one row differ: {} and {} channels are lit", covered_, covered));
    }
    covered_ = covered;
    return milliseconds;
  }

  /// For plain OpenGL calls, under the same camera.
  double timeOf(const std::function<void(int)>& change, Work draw) {
    const test::TestScene scene("Separator { renderCaching OFF " + view + " DEF bare Callback { } }");
    scene.get<SoCallback>("bare").setCallback([](void* work, SoAction* /*action*/) { (*static_cast<Work*>(work))(); },
                                              &draw);
    return timeOf(scene, change);
  }

  void draw(const test::TestScene& scene) {
    renderer_.draw(scene.root(), frameSize, {0, 0, 0});
    glFinish();
  }

  /// RGB, with the top row first.
  std::vector<std::uint8_t> pictureOf(const test::TestScene& scene, const SbColor& background) {
    renderer_.draw(scene.root(), frameSize, background);
    return target_.readRgb();
  }

 private:
  viewer::HeadlessContext context_{SoCuda::getDefaultDevice().cudaIndex};
  viewer::Framebuffer target_;
  viewer::Renderer renderer_;
  int frame_ = 0;
  std::ptrdiff_t covered_ = 0;
};

}  // namespace benchmark
