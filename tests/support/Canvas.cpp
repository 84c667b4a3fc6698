#include "tests/support/Canvas.h"

#include <GL/glew.h>

#include <algorithm>

#include "tests/support/Catch.h"

namespace test {

Rgb Picture::pixel(int x, int y) const {
  const std::size_t first = 3 * (static_cast<std::size_t>(height - 1 - y) * width + x);
  return {rgb.at(first), rgb.at(first + 1), rgb.at(first + 2)};
}

Rgb Picture::at(double x, double y) const { return pixel(static_cast<int>(x * width), static_cast<int>(y * height)); }

int Picture::countOf(const Rgb& color) const {
  int count = 0;
  for (int index = 0; index < width * height; ++index) count += pixel(index % width, index / width) == color ? 1 : 0;
  return count;
}

int Picture::differencesFrom(const Picture& other, int tolerance) const {
  REQUIRE(rgb.size() == other.rgb.size());
  int count = 0;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) count += isNear(pixel(x, y), other.pixel(x, y), tolerance) ? 0 : 1;
  }
  return count;
}

bool isNear(const Rgb& actual, const Rgb& expected, int tolerance) {
  return std::ranges::equal(actual, expected, [=](int a, int b) { return std::abs(a - b) <= tolerance; });
}

Canvas::Canvas(short width, short height, int samples) : samples_(samples) { resize(width, height); }

void Canvas::resize(short width, short height) {
  context_.makeCurrent();
  size_ = {width, height};
  // A minimised window has a viewport of no size, but there is no such framebuffer.
  if (width > 0 && height > 0) target_ = std::make_unique<viewer::Framebuffer>(size_, samples_);
}

Picture Canvas::draw(const TestScene& scene) {
  context_.makeCurrent();
  target_->bind();
  renderer_.draw(scene.root(), size_, {0, 0, 0});
  CHECK(glGetError() == GL_NO_ERROR);
  return {size_[0], size_[1], target_->readRgb()};
}

}  // namespace test
