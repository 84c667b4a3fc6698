#pragma once

#include <inventor_cuda/SoCudaColorMap.h>

#include <optional>

#include "algorithms/volume/RayCast.h"
#include "inventor_cuda/core/Array.h"

namespace inventor_cuda {

/// A volume as rays see it. Each part is made again only when what it comes from has changed.
class Medium {
 public:
  /// The array has one component, and neither it nor the scale is empty. `map` may be null.
  void update(const Array& values, const algorithms::ValueScale& scale, const SoCudaColorMap* map,
              algorithms::RayMode mode, double thickness);

  const algorithms::RayVolume& forRays() const { return volume_; }

  /// The place that stands for a ray in a pick: where half of its opacity is reached, or a projection's highest level.
  /// All is in indices, and only places that `counts` accepts take part. Waits for the device.
  std::optional<algorithms::Double3> placeSeen(Stream stream, algorithms::Double3 origin, algorithms::Double3 direction,
                                               const std::function<bool(algorithms::Double3)>& counts) const;

 private:
  algorithms::Levels levels_;
  algorithms::Transfer transfer_;
  algorithms::EmptySpace emptySpace_;
  algorithms::RayVolume volume_;
  std::optional<std::pair<std::uint64_t, algorithms::ValueScale>> levelsSource_;
  std::optional<std::pair<SbUniqueId, float>> transferSource_;
};

}  // namespace inventor_cuda
