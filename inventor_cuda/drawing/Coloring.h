#pragma once

#include <optional>

#include "algorithms/color/Colorize.h"
#include "inventor_cuda/dataflow/Array.h"
#include "inventor_cuda/drawing/Legend.h"

namespace inventor_cuda {

/// Keeps on the device the scales and the palette that turn one array into colours or heights.
class Coloring {
 public:
  /// `colorMap` may be null. The range is found on the device.
  void update(Array& values, const SoCudaColorMap* colorMap, const algorithms::ScaleRule& rule,
              std::optional<int> onlyComponent = std::nullopt);
  /// Like update(), for an image whose components may be separate channels.
  void updateImage(Array& values, const SoCudaColorMap* colorMap, const SoMFNode& channelMaps);

  const algorithms::Colors& colors() const { return colors_; }

  /// Whether some colours may be translucent, apart from the colours of NaN and of the labels' background.
  bool isTranslucent() const { return isTranslucent_; }
  bool hasOpaqueColors() const;

  /// `unit` is that of the values.
  std::vector<LegendSource> legends(const std::string& unit) const;

 private:
  void updateScales(Array& values, const std::vector<ColorRamp>& ramps, const std::vector<algorithms::ScaleRule>& rules,
                    int components);
  void updatePalette(Context& context, const std::vector<ColorRamp>& ramps);

  Buffer scaleMemory_;
  Buffer paletteMemory_;
  std::vector<algorithms::Rgba> palette_;
  std::vector<std::pair<ColorRamp, SbUniqueId>> paletteSources_;
  bool isPaletteOfLabels_ = false;
  algorithms::Colors colors_;
  bool isTranslucent_ = false;
  std::vector<LegendSource> legends_;
};

/// The scale that `rule` gives for some components, on the host. Waits for the device if the rule follows the data.
algorithms::ValueScale scaleOnHost(Array& values, const algorithms::ScaleRule& rule, int first = 0, int count = 1);

}  // namespace inventor_cuda
