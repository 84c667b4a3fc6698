#pragma once

#include <optional>
#include <span>
#include <vector>

#include "algorithms/screen/Layer.h"
#include "algorithms/screen/Viewpoint.h"
#include "algorithms/volume/EmptySpace.h"

namespace inventor_cuda::algorithms {

enum class RayMode { COMPOSITE, MAXIMUM, AVERAGE };

/// The opacity in the transfer table of a volume of labels. Each label's own opacity is a fraction of this.
inline constexpr float labelOpacity = 0.996F;

/// All that a ray reads of one volume, or of one of its channels.
struct RayVolume {
  /// Where its colours come from. The density always comes from `levels` and `table`.
  enum class Kind {
    VALUES,
    CHANNEL,  ///< As VALUES, but it adds up with other channels, and does not dim them.
    COLORS,   ///< From `rgb`.
    LABELS,   ///< From `labels`, with the opacity too.
  };

  Float3 last{};  ///< The place of the last sample.
  /// Null unless the volume is drawn from bricks. The sample data below are then atlases of bricks.
  const PageTable* pages = nullptr;
  LevelReader levels;
  TransferTable table;
  CellMap cells;
  Basis<float> toThickness{};  ///< Converts a vector in samples to the unit of thickness that opacities refer to.
  RayMode mode = RayMode::COMPOSITE;
  Kind kind = Kind::VALUES;
  std::array<LevelReader, 3> rgb{};
  SampleColors labels{ConstArrayView(), Colors()};
};

/// A batch of steps and its gradients reach this far beyond the brick that has its middle.
inline constexpr int rayApron = 4;

/// A volume where a scene shows it.
struct PlacedVolume {
  /// The pixels that the volume's box may cover. The box reaches half a sample beyond the outer samples.
  ScreenRegion region() const {
    return view.regionOf({-0.5, -0.5, -0.5}, volume.last.as<double>() + Double3{0.5, 0.5, 0.5});
  }

  /// In eye space.
  Double3 middle() const { return movedBy(view.toEye, volume.last.as<double>() * 0.5); }

  RayVolume volume;
  Viewpoint view;  ///< The view of the samples' index space.
  float step = 1;  ///< In samples.
  float opacity = 1;
  int shape = 0;                             ///< The same for the channels of one array.
  std::optional<std::vector<Light>> lights;  ///< Without a value, the volume is unlit.
};

/// As many as a kernel's parameters hold with room to spare.
inline constexpr int mostVolumesPerCast = 16;

/// Casts a ray for each block of the region through volumes whose views differ only in `toEye` and the clip planes. The
/// volumes are all composites, which mix sample by sample, or all projections, which add up. If the layer `hasDepths`,
/// each of its pixels holds the nearest and the farthest depth of the opaque shapes in the block. Each depth is
/// replaced by the colour of what lies in front of it.
void castRays(Stream stream, std::span<const PlacedVolume> volumes, const ScreenRegion& region, Destination layer,
              bool hasDepths);

}  // namespace inventor_cuda::algorithms
