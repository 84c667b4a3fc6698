#pragma once

#include <optional>
#include <vector>

#include "algorithms/screen/Layer.h"
#include "algorithms/screen/Viewpoint.h"
#include "algorithms/volume/EmptySpace.h"

namespace inventor_cuda::algorithms {

enum class RayMode { COMPOSITE, MAXIMUM, AVERAGE };

/// All that a ray reads.
struct RayVolume {
  LevelReader levels;
  TransferTable table;
  BrickMap bricks;
  Basis<float> toThickness;  ///< Takes a way among the samples to one in units of the thickness that opacities are for.
  RayMode mode = RayMode::COMPOSITE;
};

struct RaySettings {
  float step = 1;  ///< In samples.
  float opacity = 1;
  bool hasDepths = false;
  std::optional<std::vector<Light>> lights;  ///< Nothing leaves the volume unlit.
};

/// Casts a ray for each block of the region, through the box that reaches half a sample beyond the outer ones.
/// `view` is of the samples' indices. If the layer `hasDepths`, each of its pixels holds the nearest and the farthest
/// depth of the opaque shapes in the block. They are replaced by the colour of what lies before each.
void castRays(Stream stream, const RayVolume& volume, const Viewpoint& view, const RaySettings& settings,
              const ScreenRegion& region, Destination layer);

}  // namespace inventor_cuda::algorithms
