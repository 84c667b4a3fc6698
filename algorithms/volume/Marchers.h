#pragma once

#include "algorithms/volume/Lighting.h"
#include "algorithms/volume/Ray.h"
#include "algorithms/volume/RayCast.h"

/// Each gathers one mode's colour along a ray through one volume, on which distances count samples from where it
/// enters. march() takes it further, and color() is what it has so far.
namespace inventor_cuda::algorithms {

/// A marcher reads this many levels before it uses the first, so that the reads overlap.
inline constexpr int stepsPerBatch = 4;

struct Premultiplied {
  Float3 color;
  float alpha;
};

/// What gets through after this rounds to nothing in eight bits.
inline constexpr float darkness = 0.0019F;

/// What one step of a ray passes through.
struct Matter {
  PORTABLE Matter(const TransferTable& table, const TransferPoint& from, const TransferPoint& to, float thickness) {
    const TransferSpan whole(from, to);
    const bool shows = whole.density > 0;
    if (!shows) return;
    depth = whole.density * thickness;
    constexpr float densestWhole = 0.4F;
    if (depth <= densestWhole) {
      color = table.colorAt(whole.place);
      return;
    }
    // A dense step shows mostly its front, so it is taken in pieces to find the colour and the place of that.
    constexpr int pieces = 8;
    TransferPoint start = from;
    float hidden = 0;
    float weightedShare = 0;
    NO_UNROLL
    for (int piece = 0; piece < pieces; ++piece) {
      const float done = static_cast<float>(piece + 1) / pieces;
      const TransferPoint end = table.pointAt(from.place + (to.place - from.place) * done);
      const TransferSpan span(start, end);
      const float weight = span.density > 0 ? (1 - hidden) * opacityOf(span.density * thickness / pieces) : 0;
      color = color + table.colorAt(span.place) * weight;
      weightedShare += weight * (done - 0.5F / pieces);
      hidden += weight;
      start = end;
    }
    const float perHidden = hidden > 0 ? quickQuotient(1, hidden) : 0;
    color = color * perHidden;
    share = weightedShare * perHidden;
  }

  float depth = 0;  ///< Optical.
  Float3 color{};
  float share = 0.5F;  ///< How far along the step its light comes from.
};

/// The steps of a batch are shaded once, at the place where most of their light comes from. But a step that has this
/// share of the pixel is shaded alone: the middle of a thin wall has no normal, and would leave stripes.
inline constexpr float brightStep = 0.04F;
inline constexpr float faintestShaded = 1e-4F;

/// For one volume of values.
class CompositeMarcher {
 public:
  PORTABLE CompositeMarcher(const RayVolume& volume, const Lighting& lighting, const Ray& ray)
      : volume_(&volume), lighting_(&lighting), ray_(ray), thickness_(lengthOf(volume.toThickness * ray.direction)) {}

  PORTABLE void march(float distance, float end) {
    const BrickMap& bricks = volume_->bricks;
    float next = ray_.stopAfter(distance);
    bool knowsLast = false;
    while (distance < end && transmittance_ > darkness) {
      const Int3 brick = ray_.brickAt(bricks.grid, distance);
      const int clearance = bricks.clearances[bricks.grid.indexOf(brick.x, brick.y, brick.z)];
      const float clearUntil = clearance > 0 ? ray_.exitFrom(bricks.grid, brick, clearance) : distance;
      if (clearUntil >= end) return;
      if (clearUntil > next + ray_.step) {
        distance = next + std::floor(quickQuotient(clearUntil - next, ray_.step)) * ray_.step;
        knowsLast = false;
      } else {
        if (!knowsLast) last_ = volume_->table.pointAt(placeAt(distance));
        if (distance == 0 && last_.density > 0) cutAt_ = 0;
        knowsLast = true;
        distance = absorbBatch(distance, next, end);
      }
      next = distance + ray_.step;
    }
  }

  PORTABLE Premultiplied color() const { return {color_, 1 - transmittance_}; }

 private:
  PORTABLE float placeAt(float distance) const { return TransferTable::placeOf(volume_->levels.at(ray_.at(distance))); }
  PORTABLE Illumination shadeAt(float distance) const {
    return lighting_->at(volume_->levels, ray_.at(distance), distance - cutAt_);
  }

  /// Returns where it ends.
  PORTABLE float absorbBatch(float distance, float next, float end) {
    const auto stopOf = [&](int step) { return lesserOf(next + static_cast<float>(step) * ray_.step, end); };
    std::array<float, stepsPerBatch> places{};
    UNROLL
    for (int step = 0; step < stepsPerBatch; ++step) places[step] = placeAt(stopOf(step));
    Float3 glow{};
    float glowWeight = 0;
    float weightedDistance = 0;
    UNROLL
    for (int step = 0; step < stepsPerBatch; ++step) {
      const float length = stopOf(step) - distance;
      const TransferPoint to = volume_->table.pointAt(places[step]);
      if (std::isnan(last_.place) && to.density > 0) cutAt_ = stopOf(step);
      const Matter matter(volume_->table, last_, to, length * thickness_);
      if (matter.depth > 0) {
        const float weight = transmittance_ * opacityOf(matter.depth);
        const float place = distance + length * matter.share;
        transmittance_ -= weight;
        if (lighting_->isOn && weight > brightStep) {
          color_ = color_ + shadeAt(place).of(matter.color * weight, weight);
        } else {
          glow = glow + matter.color * weight;
          glowWeight += weight;
          weightedDistance += weight * place;
        }
      }
      last_ = to;
      distance = stopOf(step);
    }
    const bool isShaded = lighting_->isOn && glowWeight > faintestShaded;
    color_ = color_ + (isShaded ? shadeAt(quickQuotient(weightedDistance, glowWeight)).of(glow, glowWeight) : glow);
    return distance;
  }

  const RayVolume* volume_;
  const Lighting* lighting_;
  Ray ray_;
  float thickness_;  ///< Of one sample along this ray.
  TransferPoint last_{};
  Float3 color_{};
  float transmittance_ = 1;
  float cutAt_ = -INFINITY;
};

/// A projection shows the colour and the opacity of one level.
PORTABLE Premultiplied colorOfLevel(const TransferTable& table, float level) {
  if (!std::isfinite(level)) return {};
  const float place = TransferTable::placeOf(level);
  const float alpha = opacityOf(table.pointAt(place).density);
  return {table.colorAt(place) * alpha, alpha};
}

class MaximumMarcher {
 public:
  PORTABLE MaximumMarcher(const RayVolume& volume, const Lighting& /*lighting*/, const Ray& ray)
      : volume_(&volume), ray_(ray) {
    // A peak is a sample wide, and whole steps would miss up to half of its height.
    ray_.step /= 2;
  }

  PORTABLE void march(float distance, float end) {
    const BrickMap& bricks = volume_->bricks;
    while (distance < end && highest_ < 1) {
      const Int3 brick = ray_.brickAt(bricks.grid, distance);
      if (bricks.peaks[bricks.grid.indexOf(brick.x, brick.y, brick.z)] <= highest_) {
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
  PORTABLE AverageMarcher(const RayVolume& volume, const Lighting& /*lighting*/, const Ray& ray)
      : volume_(&volume), ray_(ray) {}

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
