#pragma once

#include <Inventor/fields/SoMFNode.h>
#include <inventor_cuda/SoCudaColorMap.h>

#include <optional>
#include <vector>

#include "algorithms/color/ValueScale.h"

/// What colour maps, and their absence, mean for an array.
namespace inventor_cuda {

/// The colours of the levels from 0 to 1.
struct ColorRamp {
  bool operator==(const ColorRamp&) const = default;

  SbColor4f at(float level) const;

  const SoCudaColorMap* map = nullptr;  ///< Without a map, the ramp goes from black to white.
  std::optional<SbColor> hue;           ///< Replaces the map's colours by a ramp from black to this colour.
};

/// The rule of a colour map, or the range of the data if there is none.
algorithms::ScaleRule ruleOf(const SoCudaColorMap* map);

/// Like ruleOf(), but without a colour map an image whose values are colours already is left as it is.
algorithms::ScaleRule imageRuleOf(const SoCudaColorMap* map, const Layout& layout);
/// Like imageRuleOf(), for one channel.
algorithms::ScaleRule channelRuleOf(const SoCudaColorMap* map, const Layout& layout);

/// A ramp for each component, or none if the array is not shown as channels. A channel that has no map of its own takes
/// the range, the scale and the opacity of `shared`.
std::vector<ColorRamp> channelRampsOf(const Layout& layout, const SoCudaColorMap* shared, const SoMFNode& channelMaps);

/// Whether the array's numbers are coloured as labels. A map that sets other colours or a range colours them by value.
bool isColoredAsLabels(const Layout& layout, const SoCudaColorMap* map);
/// Labels are not interpolated, however they are coloured.
bool holdsLabels(const Layout& layout, const SoCudaColorMap* map);

}  // namespace inventor_cuda
