#pragma once

#include <inventor_cuda/SoCudaColorMap.h>

#include <optional>

#include "algorithms/color/Colorize.h"
#include "inventor_cuda/core/Array.h"
#include "inventor_cuda/drawing/Legend.h"

namespace inventor_cuda {

/// Keeps on the device what turns one array into colours or heights.
class Coloring {
 public:
  /// `colorMap` may be null. The range is found on the device.
  void update(Array& values, const SoCudaColorMap* colorMap, const algorithms::ScaleRule& rule,
              std::optional<int> onlyComponent = std::nullopt);

  /// The rule of a colour map, or the range of the data if there is none.
  static algorithms::ScaleRule ruleOf(const SoCudaColorMap* colorMap);

  /// The same, but without a colour map an image whose values are colours already is left as it is.
  static algorithms::ScaleRule imageRuleOf(const SoCudaColorMap* colorMap, const Layout& layout);

  const algorithms::Colors& colors() const { return colors_; }

  /// Whether some colours may be neither opaque nor NaN's.
  bool isTranslucent() const { return isTranslucent_; }
  bool hasOpaqueColors() const;

  const std::optional<LegendSource>& legend() const { return legend_; }

 private:
  void updatePalette(Context& context, const SoCudaColorMap* colorMap);

  Buffer scaleMemory_;
  Buffer paletteMemory_;
  algorithms::Palette palette_{};
  std::optional<SbUniqueId> paletteSource_;
  algorithms::Colors colors_;
  bool isTranslucent_ = false;
  std::optional<LegendSource> legend_;
};

inline SbColor4f colorOrGray(const SoCudaColorMap* colorMap, float level) {
  return colorMap ? colorMap->getColor(level) : SbColor4f(level, level, level, 1);
}

inline bool hasLegend(const SoCudaColorMap* colorMap) { return colorMap && colorMap->legend.getValue() != ""; }

/// The scale that `rule` gives, on the host. Waits for the device if the rule follows the data.
algorithms::ValueScale scaleOnHost(Array& values, const algorithms::ScaleRule& rule);

}  // namespace inventor_cuda
