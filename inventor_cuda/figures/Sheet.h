#pragma once

#include <optional>
#include <string>

#include "algorithms/core/Matrices.h"
#include "algorithms/mesh/Vectors.h"
#include "inventor_cuda/drawing/Sketch.h"

namespace inventor_cuda {

/// What an annotation draws on, and what it knows of the view and the data.
struct Sheet {
  /// The background is OpenGL's clear colour, or white if that is light, which a transparent picture then keeps.
  Sheet(const SbVec2s& viewport, const Matrix& projection, Layout array);

  /// Returns nothing for a place behind the eye, or extremely far to the side.
  std::optional<SbVec2f> pixelOf(algorithms::Double3 place) const;
  float thinLine() const { return sketch.em() / 13; }
  void write(const std::string& words, const SbVec2f& place, const SbVec2f& anchor, const SbColor& color) {
    sketch.text(words, sketch.boxOf(words, place, anchor), color);
  }

  Sketch sketch;
  SbVec2f size;
  Matrix toClip;
  Layout layout;          ///< It has no samples if there is no input.
  double focalDepth = 0;  ///< From -1 to 1.
};

/// The anchor of a text that lies in this direction from a point.
SbVec2f anchorTowards(const SbVec2f& direction);

inline algorithms::Double3 toDouble3(const std::array<double, 3>& numbers) {
  return {numbers[0], numbers[1], numbers[2]};
}

struct Extent {
  /// With four digits, in the unit that needs the fewest zeros.
  std::string text() const;

  double length = 0;
  Unit unit = Unit::NONE;
};

/// Degrees become metres. Returns nothing if the line runs along axes of different units, such as seconds and lines.
std::optional<Extent> distanceBetween(algorithms::Double3 from, algorithms::Double3 to, const World& world);

/// Such as "time 1.25 s".
std::string coordinateText(const World& world, int axis, double number, int digits);

}  // namespace inventor_cuda
