#pragma once

#include <Inventor/SbVec2s.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "inventor_cuda/drawing/ColorRamp.h"
#include "inventor_cuda/drawing/Inset.h"
#include "inventor_cuda/drawing/Sketch.h"

namespace inventor_cuda {

/// A colour map with the values that it stands for.
struct LegendSource {
  bool operator==(const LegendSource&) const = default;

  ColorRamp ramp;  ///< Its map is never null.
  algorithms::ValueScale scale{};
  std::string unit;
};

/// A colour map's labelled bar, at the right edge of the viewport and in front of the scene.
class Legend {
 public:
  /// Draws each source once in a frame, and different ones side by side.
  static void show(SoGLRenderAction& action, const std::vector<LegendSource>& sources);

 private:
  struct Key {
    bool operator==(const Key&) const = default;

    std::uint64_t mapId = 0;
    LegendSource source;
    SbVec2s viewport{0, 0};
    bool isLight = false;
  };

  static void showOne(SoGLRenderAction& action, const LegendSource& source, int rank);
  Sketch& sketchOf(const LegendSource& source, const SbVec2s& viewport);

  Key key_;
  int width_ = 0;
  std::optional<Sketch> sketch_;
  Inset inset_;
};

}  // namespace inventor_cuda
