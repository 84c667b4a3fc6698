#pragma once

#include "algorithms/volume/VolumeRays.h"

/// Each marcher gathers one mode's colour along a ray through one volume. Distances are in samples from where the ray
/// enters. march() advances the ray, and color() gives the result so far.
namespace inventor_cuda::algorithms {

/// A projection shows the colour and the opacity of one level.
PORTABLE Premultiplied colorOfLevel(const TransferTable& table, float level) {
  if (!std::isfinite(level)) return {};
  const float place = TransferTable::placeOf(level);
  const float alpha = opacityOf(table.pointAt(place).density);
  return {table.colorAt(place) * alpha, alpha};
}

/// A ray that goes from brick to brick, if its volume has any.
struct PagedRay : RayInBrick {
  PORTABLE PagedRay(const VolumeRays& own, const Ray& among)
      : RayInBrick{among, own.volume.pages ? -INFINITY : INFINITY, {}}, rays(&own), whole(among) {}

  PORTABLE void goTo(float distance) {
    if (distance < brickExit) return;
    static_cast<RayInBrick&>(*this) = rays->brickAt(whole, distance);
    // Adding a shorter step would leave the distance as it is.
    ray.step = greaterOf(ray.step, distance * 0x1p-20F);
  }

  const VolumeRays* rays;
  Ray whole;
};

class MaximumMarcher {
 public:
  PORTABLE MaximumMarcher(const VolumeRays& rays, const Ray& ray) : volume_(&rays.volume), paged_(rays, ray) {}

  PORTABLE void march(float distance, float end) {
    const CellMap& cells = volume_->cells;
    while (distance < end && highest_ < 1) {
      paged_.goTo(distance);
      Ray ray = paged_.ray;
      // A peak is a sample wide, and whole steps would miss up to half of its height.
      ray.step /= 2;
      const Int3 cell = ray.cellAt(cells.grid, distance);
      if (cells.peaks[cells.grid.indexOf(cell)] <= highest_) {
        const float exit = lesserOf(ray.exitFrom(cells.grid, cell, 1), paged_.reach());
        distance = greaterOf(ray.stopAfter(lesserOf(exit, end)), distance + ray.step);
        continue;
      }
      UNROLL
      for (int step = 0; step < stepsPerBatch; ++step) {
        const Float3 place = ray.at(lesserOf(distance + static_cast<float>(step) * ray.step, end));
        highest_ = greaterOf(highest_, volume_->levels.at(place));
      }
      distance = ray.stopAfter(distance + (stepsPerBatch - 0.99F) * ray.step);
    }
  }

  PORTABLE Premultiplied color() const { return colorOfLevel(volume_->table, highest_); }

 private:
  const RayVolume* volume_;
  PagedRay paged_;
  float highest_ = -INFINITY;
};

class AverageMarcher {
 public:
  PORTABLE AverageMarcher(const VolumeRays& rays, const Ray& ray) : volume_(&rays.volume), paged_(rays, ray) {}

  PORTABLE void march(float distance, float end) {
    const Ray& ray = paged_.ray;
    if (distance < end) paged_.goTo(distance);
    float next = ray.stopAfter(distance);
    while (distance < end) {
      paged_.goTo(distance);
      next = lesserOf(next, distance + ray.step);
      UNROLL
      for (int step = 0; step < stepsPerBatch; ++step) {
        const float stop = lesserOf(next, end);
        const float level = volume_->levels.at(ray.at((distance + stop) / 2));
        sum_ += std::isnan(level) ? 0 : level * (stop - distance);
        length_ += std::isnan(level) ? 0 : stop - distance;
        distance = stop;
        next += ray.step;
      }
    }
  }

  PORTABLE Premultiplied color() const { return colorOfLevel(volume_->table, sum_ / length_); }

 private:
  const RayVolume* volume_;
  PagedRay paged_;
  float sum_ = 0;
  float length_ = 0;
};

}  // namespace inventor_cuda::algorithms
