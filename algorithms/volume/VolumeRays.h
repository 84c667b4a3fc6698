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
  /// The greatest distance at which the brick can be sampled.
  PORTABLE float reach() const { return brickExit + stepsPerBatch * ray.step; }

  Ray ray;
  float brickExit;       ///< A batch that starts here or later belongs to another brick.
  Float3 slopes;         ///< Scales a gradient at this level to the proportions of the full resolution.
  std::uint32_t wanted;  ///< The entry of the brick that the view needs there.
};

/// The rays of a layer's pixels, in one volume's index space. A place on a ray is its distance in front of the eye
/// minus that of a centre, which keeps floats accurate however far away the volume is.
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

  /// For a volume of bricks. `whole` is the ray in full-resolution samples.
  PORTABLE RayInBrick brickAt(const Ray& whole, float distance) const {
    const RayInBrick brick = foreseeBrickAt(whole, distance);
    volume.pages->ask(brick.wanted);
    return brick;
  }

  /// Like brickAt(), but does not ask for the brick to be loaded.
  PORTABLE RayInBrick foreseeBrickAt(const Ray& whole, float distance) const {
    const PageTable& pages = *volume.pages;
    // Neighbours go to a coarser level at different distances, which hides the change.
    const float pixel = pixelSize.heightOf(whole.at(distance)) * (1 - 0.2F * whole.phase);
    const int wanted = pages.levelFor(spacing, pixel);
    float brickExit = INFINITY;
    std::uint32_t wantedEntry = 0;
    // A coarser brick that stands in gets its own steps.
    NO_UNROLL
    for (int level = wanted;; ++level) {
      const PageLevel grid = pages.levels[level];
      const Float3 direction = whole.direction * grid.perStride;
      const float own = quickQuotient(step, lengthOf(direction));
      const float halfBatch = stepsPerBatch / 2.0F * own;
      const Int3 brick = pages.brickAt(whole.at(distance + halfBatch), grid);
      const std::uint32_t entry = PageTable::entryOf(brick, grid);
      const std::uint32_t slot = pages.entries[entry];
      if (level == wanted) wantedEntry = entry;
      // The array's outer sides do not count as walls between bricks.
      const auto exitAlong = [](int index, int first, int count, float extent, float from, float slope) {
        const int wall = index + (slope > 0 ? 1 : 0);
        const float exit = quickQuotient(static_cast<float>(wall + first) * extent - 0.5F - from, slope);
        return slope == 0 || wall == 0 || wall == count ? INFINITY : exit;
      };
      const float exit = quickLesser(
          exitAlong(brick.x, grid.first.x, grid.count.x, grid.extent.x, whole.start.x, whole.direction.x),
          quickLesser(exitAlong(brick.y, grid.first.y, grid.count.y, grid.extent.y, whole.start.y, whole.direction.y),
                      exitAlong(brick.z, grid.first.z, grid.count.z, grid.extent.z, whole.start.z, whole.direction.z)));
      brickExit = quickLesser(brickExit, exit - halfBatch);
      if (slot == 0 && level + 1 < pages.count) continue;
      const auto [x, y, z] = grid.perStride;
      return {{pages.pageOf(brick, grid, slot).inAtlas(whole.start), direction, own, whole.phase},
              brickExit,
              grid.perStride * quickQuotient(1, quickGreater(x, quickGreater(y, z))),
              wantedEntry};
    }
  }

  RayVolume volume;
  HalfSpace pixelSize{};  ///< Its height is the width of a pixel at a place, in eye space.
  Float3 spacing{};       ///< The spacing of the samples, in eye space.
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
  bool areChannels = false;  ///< Whether all are channels of one array.
  std::array<VolumeRays, mostVolumesPerCast> items;
};

}  // namespace inventor_cuda::algorithms
