#pragma once

#include "algorithms/volume/Lighting.h"
#include "algorithms/volume/Ray.h"
#include "algorithms/volume/RayCast.h"

namespace inventor_cuda::algorithms {

/// A marcher reads this many levels before it uses the first, so that the reads overlap.
inline constexpr int stepsPerBatch = 4;

struct Premultiplied {
  Float3 color;
  float alpha;
};

/// The rays of a layer's pixels, among one volume's samples. Places on one are distances in front of the eye, less that
/// of a centre, which keeps floats exact enough from however far it is seen.
struct VolumeRays {
  struct OverPixels {
    PORTABLE Float3 at(int x, int y) const {
      return first + perColumn * static_cast<float>(x) + perRow * static_cast<float>(y);
    }

    Float3 first;
    Float3 perColumn;
    Float3 perRow;
  };

  /// What is left of `seen` in the box and the clip planes.
  PORTABLE Stretch stretchAt(int x, int y, Stretch seen) const {
    const Float3 origin = origins.at(x, y);
    const Float3 direction = directions.at(x, y);
    seen.narrowToBox(origin, direction, volume.levels.last);
    NO_UNROLL
    for (int index = 0; index < clipping.count; ++index)
      seen.narrow(clipping.planes[index].heightOf(origin), dot(clipping.planes[index].normal, direction));
    const float speed = lengthOf(direction);
    return speed > 0 && std::isfinite(speed + seen.from + dot(origin, origin)) ? seen : Stretch{};
  }

  RayVolume volume;
  Clipping clipping{Viewpoint()};
  Lighting lighting;
  OverPixels origins{};
  OverPixels directions{};
  float diagonal = 0;
  float step = 0;
  float opacity = 0;
};

struct VolumeList {
  int count = 0;
  bool areChannels = false;  ///< Of one array.
  std::array<VolumeRays, mostVolumesPerCast> items;
};

}  // namespace inventor_cuda::algorithms
