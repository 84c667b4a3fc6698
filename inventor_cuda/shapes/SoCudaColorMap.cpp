#include <inventor_cuda/Fields.h>
#include <inventor_cuda/SoCudaColorMap.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>

namespace {

using Stops = std::span<const std::uint32_t>;
using SixteenStops = std::array<std::uint32_t, 16>;

// Every seventeenth entry of the maps by Nathaniel Smith, Stefan van der Walt and Eric Firing (CC0).
constexpr SixteenStops viridis{0x440154, 0x481a6c, 0x472f7d, 0x414487, 0x39568c, 0x31688e, 0x2a788e, 0x23888e,
                               0x1f988b, 0x22a884, 0x35b779, 0x54c568, 0x7ad151, 0xa5db36, 0xd2e21b, 0xfde725};
constexpr SixteenStops magma{0x000004, 0x0b0924, 0x20114b, 0x3b0f70, 0x57157e, 0x721f81, 0x8c2981, 0xa8327d,
                             0xc43c75, 0xde4968, 0xf1605d, 0xfa7f5e, 0xfe9f6d, 0xfebf84, 0xfddea0, 0xfcfdbf};
constexpr SixteenStops inferno{0x000004, 0x0c0826, 0x240c4f, 0x420a68, 0x5d126e, 0x781c6d, 0x932667, 0xae305c,
                               0xc73e4c, 0xdd513a, 0xed6925, 0xf8850f, 0xfca50a, 0xfac62d, 0xf2e661, 0xfcffa4};
constexpr SixteenStops plasma{0x0d0887, 0x330597, 0x5002a2, 0x6a00a8, 0x8405a7, 0x9c179e, 0xb12a90, 0xc33d80,
                              0xd35171, 0xe16462, 0xed7953, 0xf68f44, 0xfca636, 0xfec029, 0xf9dc24, 0xf0f921};

constexpr std::array<std::uint32_t, 2> gray{0x000000, 0xffffff};
constexpr std::array<std::uint32_t, 5> seismic{0x001a66, 0x2a62e0, 0xffffff, 0xe03a2a, 0x660000};

/// Deep water, shallows, sand, grass, forest, rock and snow.
constexpr SixteenStops terrain{0x0b2450, 0x10336a, 0x174785, 0x1f5f9e, 0x2f7fb4, 0x58a9c0, 0xd9cf9a, 0x7fae54,
                               0x579540, 0x3d7a36, 0x5d7440, 0x857553, 0x928676, 0xb9b4ae, 0xf1f3f5, 0xffffff};

/// In the order of SoCudaColorMap::Map.
constexpr std::array<Stops, 7> maps{gray, viridis, terrain, magma, inferno, plasma, seismic};

/// Interpolates between `count` evenly spaced stops.
template <class StopAt>
auto interpolate(float level, int count, const StopAt& stopAt) {
  const float position = (level > 0 ? std::min(level, 1.0F) : 0) * static_cast<float>(count - 1);
  const int below = static_cast<int>(position);
  const float weight = position - static_cast<float>(below);
  return stopAt(below) * (1 - weight) + stopAt(std::min(below + 1, count - 1)) * weight;
}

SbVec3f toColor(std::uint32_t rgb) {
  SbColor color;
  float transparency = 0;
  return color.setPackedValue(rgb << 8, transparency);
}

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaColorMap, SoNode)

SoCudaColorMap::SoCudaColorMap() {
  SO_NODE_CONSTRUCTOR(SoCudaColorMap);
  SO_CUDA_ADD_FIELD(map, (GRAY), "The colours, or LABELS for a colour for each whole number");
  SO_CUDA_ADD_LIST(colors, "Replace the map, and are spread evenly over the range");
  SO_CUDA_ADD_LIST(opacity, "From 0 to 1, spread evenly over the range; none means opaque", .slider = {{0, 1}});
  SO_CUDA_ADD_FIELD(range, (0, 0),
                    "The values at the ends; unless the second is greater, it follows the input's finite values");
  SO_CUDA_ADD_FIELD(scale, (LINEAR), "A LOG range that follows the input covers at most six decades");
  SO_CUDA_ADD_FIELD(legend, (""), "A title, for a colour bar at the right of the picture");
  inventor_cuda::defineEnum(map, {"GRAY", "VIRIDIS", "TERRAIN", "MAGMA", "INFERNO", "PLASMA", "SEISMIC", "LABELS"});
  inventor_cuda::defineEnum(scale, {"LINEAR", "LOG"});
}

SoCudaColorMap::~SoCudaColorMap() = default;

SbColor4f SoCudaColorMap::getColor(float level) const {
  if (map.getValue() == LABELS) {
    constexpr float shown = 11;
    const std::vector<SbColor4f> cycle = inventor_cuda::labelColorsOf(this);
    return cycle[static_cast<std::size_t>((level > 0 ? std::min(level, 1.0F) : 0) * shown) % cycle.size()];
  }
  const Stops stops = maps[std::min<std::size_t>(map.getValue(), maps.size() - 1)];
  const SbVec3f color =
      colors.getNum() > 0
          ? interpolate(level, colors.getNum(), [&](int stop) { return SbVec3f(colors[stop]); })
          : interpolate(level, static_cast<int>(stops.size()), [&](int stop) { return toColor(stops[stop]); });
  const float alpha =
      opacity.getNum() > 0 ? interpolate(level, opacity.getNum(), [&](int stop) { return opacity[stop]; }) : 1;
  return {color[0], color[1], color[2], alpha};
}

SbColor SoCudaColorMap::getChannelColor(const inventor_cuda::Layout& layout, int channel) {
  if (const std::vector<inventor_cuda::Color>& own = layout.description.colors; channel < std::ssize(own))
    return SbVec3f(own[channel][0], own[channel][1], own[channel][2]) / 255;
  if (layout.components == 1) return {1, 1, 1};
  // Green and magenta add up to white, and those who confuse red with green can tell them apart.
  if (layout.components == 2) return channel == 0 ? SbColor(0, 1, 0) : SbColor(1, 0, 1);
  return std::array{SbColor(1, 0, 0), SbColor(0, 1, 0), SbColor(0, 0, 1), SbColor(1, 1, 1)}.at(channel);
}

std::vector<SbColor4f> inventor_cuda::labelColorsOf(const SoCudaColorMap* map) {
  // A prime, so that an atlas which numbers its other half from 1000 on repeats no colour there.
  constexpr int ownCycle = 251;
  const int given = map ? map->colors.getNum() : 0;
  const int opacities = map ? map->opacity.getNum() : 0;
  const int round = given > 0 ? given : ownCycle;
  std::vector<SbColor4f> cycle(round * ((std::max(opacities, 1) + round - 1) / round));
  for (int index = 0; index < std::ssize(cycle); ++index) {
    const int place = index % round;
    SbColor color;
    // The golden angle keeps the hues of neighbours apart. Saturation and value separate labels whose hues come close.
    color.setHSVValue(std::fmod(0.02F + 0.381966F * static_cast<float>(place), 1.0F), place % 3 == 2 ? 0.5F : 0.78F,
                      place / 3 % 2 == 0 ? 0.98F : 0.78F);
    cycle[index] = SbColor4f(given > 0 ? map->colors[place] : color,
                             opacities > 0 ? map->opacity[std::min(index, opacities - 1)] : 1);
  }
  return cycle;
}
