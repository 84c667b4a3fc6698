#pragma once

#include "algorithms/volume/VolumeRays.h"

/// Each gathers one mode's colour along a ray through one volume, on which distances count samples from where it
/// enters. march() takes it further, and color() is what it has so far.
namespace inventor_cuda::algorithms {

/// A projection shows the colour and the opacity of one level.
PORTABLE Premultiplied colorOfLevel(const TransferTable& table, float level) {
  if (!std::isfinite(level)) return {};
  const float place = TransferTable::placeOf(level);
  const float alpha = opacityOf(table.pointAt(place).density);
  return {table.colorAt(place) * alpha, alpha};
}

class MaximumMarcher {
 public:
  PORTABLE MaximumMarcher(const RayVolume& volume, const Ray& ray) : volume_(&volume), ray_(ray) {
    // A peak is a sample wide, and whole steps would miss up to half of its height.
    ray_.step /= 2;
  }

  PORTABLE void march(float distance, float end) {
    const BrickMap& bricks = volume_->bricks;
    while (distance < end && highest_ < 1) {
      const Int3 brick = ray_.brickAt(bricks.grid, distance);
      if (bricks.peaks[bricks.grid.indexOf(brick)] <= highest_) {
        distance = greaterOf(ray_.stopAfter(lesserOf(ray_.exitFrom(bricks.grid, brick, 1), end)), distance + ray_.step);
        continue;
      }
      UNROLL
      for (int step = 0; step < stepsPerBatch; ++step) {
        const Float3 place = ray_.at(lesserOf(distance + static_cast<float>(step) * ray_.step, end));
        highest_ = greaterOf(highest_, volume_->levels.at(place));
      }
      distance = ray_.stopAfter(distance + (stepsPerBatch - 0.99F) * ray_.step);
    }
  }

  PORTABLE Premultiplied color() const { return colorOfLevel(volume_->table, highest_); }

 private:
  const RayVolume* volume_;
  Ray ray_;
  float highest_ = -INFINITY;
};

class AverageMarcher {
 public:
  PORTABLE AverageMarcher(const RayVolume& volume, const Ray& ray) : volume_(&volume), ray_(ray) {}

  PORTABLE void march(float distance, float end) {
    float next = ray_.stopAfter(distance);
    while (distance < end) {
      UNROLL
      for (int step = 0; step < stepsPerBatch; ++step) {
        const float stop = lesserOf(next, end);
        const float level = volume_->levels.at(ray_.at((distance + stop) / 2));
        sum_ += std::isnan(level) ? 0 : level * (stop - distance);
        length_ += std::isnan(level) ? 0 : stop - distance;
        distance = stop;
        next += ray_.step;
      }
    }
  }

  PORTABLE Premultiplied color() const { return colorOfLevel(volume_->table, sum_ / length_); }

 private:
  const RayVolume* volume_;
  Ray ray_;
  float sum_ = 0;
  float length_ = 0;
};

}  // namespace inventor_cuda::algorithms
