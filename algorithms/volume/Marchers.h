#pragma once

#include "algorithms/volume/Ray.h"
#include "algorithms/volume/RayCast.h"

/// Each gathers one mode's colour along a ray: march() takes it further, and color() is what it has so far.
namespace inventor_cuda::algorithms {

/// A marcher reads this many levels before it uses the first, so that the reads overlap.
inline constexpr int stepsPerBatch = 4;

struct Premultiplied {
  Float3 color;
  float alpha;
};

/// Lights both sides of the surfaces of equal level.
struct Lighting {
  struct Lamp {
    Float3 direction;
    Float3 halfway;
    Float3 color;
  };

  /// `rise` is the change in level over two samples along each axis.
  PORTABLE Float3 shade(Float3 color, float weight, Float3 rise) const {
    const Float3 slope = toEye * rise;
    const float steepness = dot(slope, slope);
    const bool hasSurface = steepness > 1e-20F;
    if (!hasSurface) return color;
    const Float3 normal = slope * quickInverseRoot(steepness);
    Float3 diffuse{};
    Float3 shine{};
    for (int index = 0; index < count; ++index) {
      const Lamp& lamp = lamps[index];
      float gloss = dot(normal, lamp.halfway);
      UNROLL
      for (int squaring = 0; squaring < 5; ++squaring) gloss *= gloss;
      diffuse = diffuse + lamp.color * std::abs(dot(normal, lamp.direction));
      shine = shine + lamp.color * gloss;
    }
    constexpr float ambient = 0.25F;
    constexpr float specular = 0.2F;
    const Float3 lit = color * ambient + color * diffuse * (1 - ambient) + shine * (specular * weight);
    // Where the level hardly changes, the normal is noise.
    constexpr float faintRise = 0.01F;
    const float share = quickQuotient(dot(rise, rise), dot(rise, rise) + faintRise * faintRise);
    return color + (lit - color) * share;
  }

  bool isOn = false;
  int count = 0;
  std::array<Lamp, maxLights> lamps{};
  Basis<float> toEye{};
};

class CompositeMarcher {
 public:
  PORTABLE CompositeMarcher(const RayVolume& volume, const Lighting& lighting, const Ray& ray)
      : volume_(&volume), lighting_(&lighting), ray_(ray), thickness_(lengthOf(volume.toThickness * ray.direction)) {}

  PORTABLE void march(float distance, float end) {
    // What gets through after this rounds to nothing in eight bits.
    constexpr float darkness = 0.0019F;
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
  /// The light that some steps send to the eye. It is shaded once, at the place where most of it comes from.
  struct Glow {
    Float3 color{};
    float weight = 0;
    float weightedDistance = 0;
  };

  PORTABLE float placeAt(float distance) const { return TransferTable::placeOf(volume_->levels.at(ray_.at(distance))); }

  /// Returns where it ends.
  PORTABLE float absorbBatch(float distance, float next, float end) {
    const auto stopOf = [&](int step) { return lesserOf(next + static_cast<float>(step) * ray_.step, end); };
    std::array<float, stepsPerBatch> places{};
    UNROLL
    for (int step = 0; step < stepsPerBatch; ++step) places[step] = placeAt(stopOf(step));
    Glow glow;
    UNROLL
    for (int step = 0; step < stepsPerBatch; ++step) {
      absorbStep(volume_->table.pointAt(places[step]), distance, stopOf(step) - distance, glow);
      distance = stopOf(step);
    }
    constexpr float faintest = 1e-4F;
    const bool isShaded = lighting_->isOn && glow.weight > faintest;
    color_ = color_ + (isShaded ? shaded(glow) : glow.color);
    return distance;
  }

  PORTABLE Float3 shaded(const Glow& glow) const {
    const float distance = quickQuotient(glow.weightedDistance, glow.weight);
    // Where a clip plane, a side or NaN cuts through matter, the gradients behind the cut are not those of its face.
    const float share = clamped((distance - cutAt_ - 1) / 2, 0.0F, 1.0F);
    return glow.color + (lighting_->shade(glow.color, glow.weight, riseAt(ray_.at(distance))) - glow.color) * share;
  }

  PORTABLE void absorbStep(const TransferPoint& to, float distance, float length, Glow& glow) {
    const TransferPoint from = last_;
    last_ = to;
    if (std::isnan(from.place) && to.density > 0) cutAt_ = distance + length;
    const TransferSpan whole(from, to);
    // A dense step shows mostly its front, so it is taken in pieces to find the colour and the place of that.
    constexpr float densestWhole = 0.4F;
    const bool isDense = whole.density * length * thickness_ > densestWhole;
    if (!isDense) return absorb(whole, distance, length, glow);
    constexpr int pieces = 8;
    TransferPoint start = from;
    NO_UNROLL
    for (int piece = 0; piece < pieces; ++piece) {
      const float done = static_cast<float>(piece) / pieces;
      const TransferPoint end = volume_->table.pointAt(from.place + (to.place - from.place) * (done + 1.0F / pieces));
      absorb({start, end}, distance + length * done, length / pieces, glow);
      start = end;
    }
  }

  PORTABLE void absorb(const TransferSpan& span, float distance, float length, Glow& glow) {
    const bool shows = span.density > 0;
    if (!shows) return;
    const float weight = transmittance_ * opacityOf(span.density * length * thickness_);
    transmittance_ -= weight;
    glow.color = glow.color + volume_->table.colorAt(span.place) * weight;
    glow.weight += weight;
    glow.weightedDistance += weight * (distance + length / 2);
  }

  PORTABLE Float3 riseAt(Float3 place) const {
    const auto along = [&](Float3 axis) { return volume_->levels.at(place + axis) - volume_->levels.at(place - axis); };
    return {along({1, 0, 0}), along({0, 1, 0}), along({0, 0, 1})};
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

template <class Visitor>
void visitMarcher(RayMode mode, const Visitor& visitor) {
  switch (mode) {
    case RayMode::COMPOSITE: return visitor(TypeTag<CompositeMarcher>{});
    case RayMode::MAXIMUM: return visitor(TypeTag<MaximumMarcher>{});
    case RayMode::AVERAGE: return visitor(TypeTag<AverageMarcher>{});
  }
}

}  // namespace inventor_cuda::algorithms
