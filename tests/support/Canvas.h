#pragma once

#include <Inventor/SoPickedPoint.h>
#include <Inventor/actions/SoRayPickAction.h>
#include <Inventor/lists/SoPickedPointList.h>
#include <inventor_cuda/SoCudaDetail.h>
#include <inventor_cuda/toolkit/rendering/HeadlessContext.h>
#include <inventor_cuda/toolkit/rendering/Renderer.h>

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "Toolkit.h"
#include "tests/support/TestScene.h"

namespace test {

using Rgb = std::array<int, 3>;

inline constexpr Rgb black{0, 0, 0};
inline constexpr Rgb white{255, 255, 255};
inline constexpr Rgb red{255, 0, 0};
inline constexpr Rgb green{0, 255, 0};
inline constexpr Rgb blue{0, 0, 255};

/// Scene text: a camera that sees the unit square from above, no lighting, and a square that fills the view.
inline const std::string unitView = "OrthographicCamera { position 0.5 0.5 50  height 1  farDistance 100 }\n";
inline const std::string unlit = "LightModel { model BASE_COLOR } BaseColor { rgb 1 1 1 }\n";
inline const std::string unitSquare =
    "TextureCoordinate2 { point [ 0 0, 1 0, 1 1, 0 1 ] }\n"
    "Coordinate3 { point [ 0 0 0, 1 0 0, 1 1 0, 0 1 0 ] } FaceSet { }\n";

struct Picture {
  /// y runs upwards.
  Rgb pixel(int x, int y) const;
  /// In fractions of the width and the height.
  Rgb at(double x, double y) const;
  int countOf(const Rgb& color) const;
  /// The pixels in which a channel differs by more than `tolerance`.
  int differencesFrom(const Picture& other, int tolerance = 0) const;

  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> rgb;  ///< The top row first.
};

bool isNear(const Rgb& actual, const Rgb& expected, int tolerance = 2);

/// An OpenGL context of its own, which draws on black.
class Canvas {
 public:
  explicit Canvas(short width = 64, short height = 64, int samples = 1);
  Canvas(const Canvas&) = delete;
  Canvas& operator=(const Canvas&) = delete;
  ~Canvas() { context_.makeCurrent(); }

  void resize(short width, short height);
  /// Fails the test if OpenGL reports an error.
  Picture draw(const TestScene& scene);

 private:
  viewer::HeadlessContext context_;
  SbVec2s size_;
  int samples_;
  std::unique_ptr<viewer::Framebuffer> target_;
  viewer::Renderer renderer_;
};

struct Picked {
  SbVec3f point;
  SbVec3f normal;
  SoCudaDetail detail{{-1, -1, -1}, {}};
};

/// At a pixel of a viewport of 64 by 64, the nearest first.
inline std::vector<Picked> picksAt(const TestScene& scene, short x, short y, bool wantsAll = false) {
  SoRayPickAction action{SbViewportRegion(64, 64)};
  action.setPoint({x, y});
  action.setRadius(2);
  action.setPickAll(wantsAll);
  action.apply(&scene.root());
  std::vector<Picked> picks;
  for (int index = 0; index < action.getPickedPointList().getLength(); ++index) {
    const SoPickedPoint& point = *action.getPickedPointList()[index];
    picks.push_back({point.getPoint(), point.getNormal()});
    if (const auto* detail = dynamic_cast<const SoCudaDetail*>(point.getDetail())) picks.back().detail = *detail;
  }
  return picks;
}

}  // namespace test
