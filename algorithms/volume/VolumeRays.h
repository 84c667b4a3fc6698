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

/// A ray in an atlas, with the same distances.
struct RayInBrick {
  /// The brick serves no further than this.
  PORTABLE float reach() const { return turnsAt + stepsPerBatch * ray.step; }

  Ray ray;
  float turnsAt;  ///< A batch that starts here or later belongs to another brick.
  Float3 slopes;  ///< Takes the rise for each of the level's samples to one in the proportions of the full size.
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
    seen.narrowToBox(origin, direction, volume.last);
    NO_UNROLL
    for (int index = 0; index < clipping.count; ++index)
      seen.narrow(clipping.planes[index].heightOf(origin), dot(clipping.planes[index].normal, direction));
    const float speed = lengthOf(direction);
    return speed > 0 && std::isfinite(speed + seen.from + dot(origin, origin)) ? seen : Stretch{};
  }

  /// For a volume of bricks. `whole` is among the samples of the full size.
  PORTABLE RayInBrick brickAt(const Ray& whole, float distance) const {
    const PageTable& pages = *volume.pages;
    // Neighbours go to a coarser level at different distances, which hides the change.
    const float pixel = pixelSize.heightOf(whole.at(distance)) * (1 - 0.2F * whole.phase);
    const auto along = [](float low, float high, float from, float slope) {
      return slope == 0 ? INFINITY : ((slope > 0 ? high : low) - from) / slope;
    };
    float turnsAt = INFINITY;
    // A coarser brick that stands in gets its own steps.
    for (int level = pages.levelFor(spacing, pixel), wanted = level;;) {
      const float own = step / lengthOf(whole.direction * pages.levels[level].perStride);
      const float halfBatch = stepsPerBatch / 2.0F * own;
      const Page page = pages.find(whole.at(distance + halfBatch), level, level == wanted);
      const float exit = lesserOf(along(page.low.x, page.high.x, whole.start.x, whole.direction.x),
                                  lesserOf(along(page.low.y, page.high.y, whole.start.y, whole.direction.y),
                                           along(page.low.z, page.high.z, whole.start.z, whole.direction.z)));
      turnsAt = lesserOf(turnsAt, exit - halfBatch);
      if (page.level == level) {
        return {{page.inAtlas(whole.start), whole.direction * page.scale, own, whole.phase},
                turnsAt,
                page.scale * (1 / greaterOf(page.scale.x, greaterOf(page.scale.y, page.scale.z)))};
      }
      level = page.level;
    }
  }

  RayVolume volume;
  HalfSpace pixelSize{};  ///< Its height is the width of a pixel at a place, in eye space.
  Float3 spacing{};       ///< Of the samples, in eye space.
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
