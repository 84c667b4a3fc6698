#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "algorithms/color/ValueScale.h"
#include "interop/Destination.h"

namespace inventor_cuda::algorithms {

struct alignas(4) Rgba {
  std::uint8_t red;
  std::uint8_t green;
  std::uint8_t blue;
  std::uint8_t alpha;

  bool operator==(const Rgba&) const = default;
};

inline constexpr int paletteSize = 256;

/// The pointers are addresses in the stream's context.
struct Colors {
  enum class Kind {
    VALUES,    ///< One component goes through the palette, a second is its opacity, and three or four are RGB and
               ///< opacity.
    CHANNELS,  ///< Each component has a scale and a palette of its own, and their colours add up.
    LABELS,    ///< 0 is transparent, and other labels cycle through `cycle` colours.
  };

  Kind kind = Kind::VALUES;
  int cycle = 0;
  const ValueScale* scale = nullptr;
  const Rgba* palette = nullptr;
  std::optional<int> onlyComponent;  ///< Goes through the palette, as if the array had no other.
  bool hidesInfinity = false;        ///< Makes infinite values transparent, like NaN.
};

struct Mirroring {
  bool x = false;
  bool y = false;
};

/// The value that means fully opaque. It depends only on the type, and not on the scale.
constexpr float opaqueLevel(ElementType type) {
  return type == ElementType::UINT8 ? 255.0F : type == ElementType::UINT16 ? 65535.0F : 1.0F;
}

/// Writes an Rgba for each sample. NaN is transparent.
void colorize(Stream stream, const ConstArrayView& source, const Colors& colors, Mirroring mirroring,
              Destination destination);

}  // namespace inventor_cuda::algorithms
