#pragma once

#include "algorithms/volume/CompositeMarcher.h"

namespace inventor_cuda::algorithms {

/// Composites any number of volumes of any kind, several times more slowly than a CompositeMarcher. All volumes take
/// the steps of the finest one that is not transparent there. In each step their optical depths add up, and each volume
/// gives its colour in proportion.
class MixingMarcher {
 public:
  /// What the ray knows of one volume. These lie apart from the marcher, which can then stay in registers.
  struct Passage {
    float wakes;  ///< The volume is transparent up to this distance.
    float ends;
    float step;
    float thickness;  ///< For a distance of 1.
    float cutAt;
    float transmittance;  ///< Of this volume alone.
    float lastStop;
    float lastPlace;  ///< The place in the transfer table at `lastStop`.
  };

  struct Memory {
    std::array<Passage, mostVolumesPerCast> passages;
    std::array<RayInBrick, mostVolumesPerCast> bricks;  ///< Used only for volumes that have bricks.
  };

  PORTABLE MixingMarcher(const VolumeList& volumes, int x, int y, Stretch seen, float phase, Memory& memory)
      : volumes_(&volumes), memory_(&memory), x_(x), y_(y), phase_(phase) {
    auto& passages = memory.passages;
    NO_UNROLL
    for (int index = 0; index < volumes.count; ++index) {
      const VolumeRays& rays = volumes.items[index];
      const Stretch stretch = rays.stretchAt(x, y, seen);
      passages[index].wakes = INFINITY;
      passages[index].ends = -INFINITY;
      if (!stretch.exists()) continue;
      const Ray whole = wholeRayOf(rays);
      const float speed = lengthOf(whole.direction);
      const RayVolume& volume = rays.volume;
      // wake() finds the first brick, and gather() the first place.
      if (volume.pages) memory.bricks[index].brickExit = -INFINITY;
      passages[index] = {stretch.from,      lesserOf(stretch.to, stretch.from + rays.diagonal / speed),
                         rays.step / speed, lengthOf(volume.toThickness * whole.direction),
                         -INFINITY,         1,
                         stretch.from,      NAN};
      distance_ = lesserOf(distance_, stretch.from);
    }
  }

  PORTABLE void march(float end) {
    while (distance_ < end && transmittance_ > darkness) {
      float step = INFINITY;
      float until = end;
      const std::uint32_t awake = wake(step, until);
      if (awake == 0) {
        distance_ = until;
        continue;
      }
      // Adding a shorter step would leave the distance as it is.
      step = greaterOf(step, std::abs(distance_) * 0x1p-20F);
      const float last = greaterOf(batchEndAfter(distance_ + step / 16, step), distance_ + step / 4);
      Batch batch;
      UNROLL
      for (int index = 0; index <= stepsPerBatch; ++index)
        batch.stops[index] =
            index == 0 ? distance_ : clamped(last - static_cast<float>(stepsPerBatch - index) * step, distance_, until);
      // Every thread goes through the whole list, so that a warp reads one volume at a time.
      NO_UNROLL
      for (int index = 0; index < volumes_->count; ++index) {
        if ((awake >> index & 1) != 0) gather(index, batch);
      }
      absorb(batch);
      distance_ = batch.stops[stepsPerBatch];
    }
  }

  PORTABLE Premultiplied color() const { return {color_, 1 - transmittance_}; }

 private:
  struct Batch {
    std::array<float, stepsPerBatch + 1> stops{};
    std::array<Float3, stepsPerBatch> glows{};  ///< Colours times optical depths.
    std::array<float, stepsPerBatch> depths{};
    std::array<float, stepsPerBatch> channelDepths{};  ///< Of the densest channel.
  };

  PORTABLE Ray wholeRayOf(const VolumeRays& rays) const {
    return {rays.origins.at(x_, y_), rays.directions.at(x_, y_), 0, phase_};
  }
  PORTABLE Ray rayOf(int index) const {
    const VolumeRays& rays = volumes_->items[index];
    return rays.volume.pages ? memory_->bricks[index].ray : wholeRayOf(rays);
  }

  /// Batches end at even distances, so that the picture does not depend on where a ray leaps.
  PORTABLE float batchEndAfter(float distance, float step) const {
    return stopAfter(distance, stepsPerBatch * step, phase_ / stepsPerBatch);
  }

  /// Returns a bit for each volume that may be visible here. Lowers `step` to their least step, and `until` to the
  /// distance where another volume may become visible.
  PORTABLE std::uint32_t wake(float& step, float& until) {
    std::uint32_t awake = 0;
    NO_UNROLL
    for (int index = 0; index < volumes_->count; ++index) {
      Passage& passage = memory_->passages[index];
      if (distance_ >= passage.ends || passage.wakes >= passage.ends) continue;
      if (passage.wakes <= distance_) {
        const VolumeRays& rays = volumes_->items[index];
        RayInBrick& brick = memory_->bricks[index];
        if (rays.volume.pages && distance_ >= brick.brickExit) {
          brick = rays.brickAt(wholeRayOf(rays), distance_);
          passage.step = brick.ray.step;
        }
        const Ray ray = rayOf(index);
        const CellMap& cells = rays.volume.cells;
        const Int3 cell = ray.cellAt(cells.grid, distance_);
        const int clearance = cells.clearances[cells.grid.indexOf(cell)];
        float clearUntil = clearance > 0 ? ray.exitFrom(cells.grid, cell, clearance) : distance_;
        if (rays.volume.pages) clearUntil = lesserOf(clearUntil, brick.reach());
        clearUntil = batchEndAfter(clearUntil, passage.step) - stepsPerBatch * passage.step;
        // Skipping a shorter stretch would only cut the other volumes' batches short.
        if (clearUntil > distance_ + (stepsPerBatch - 0.5F) * passage.step) passage.wakes = clearUntil;
      }
      if (passage.wakes <= distance_) {
        awake |= 1U << index;
        step = lesserOf(step, passage.step);
      } else if (passage.wakes < passage.ends) {
        until = lesserOf(until, passage.wakes);
      }
    }
    return awake;
  }

  /// A volume's opacity scales what it hides, and not its density: a solid volume at opacity 0.5 is half transparent.
  static PORTABLE float fadedDepth(float depth, float opacity, float& transmittance) {
    const float before = 1 - opacity + opacity * transmittance;
    transmittance -= transmittance * opacityOf(depth);
    return std::log(before / (1 - opacity + opacity * transmittance));
  }

  PORTABLE Float3 slopesOf(int number) const {
    return volumes_->items[number].volume.pages ? memory_->bricks[number].slopes : Float3{1, 1, 1};
  }

  PORTABLE void gather(int number, Batch& batch) const {
    const VolumeRays& rays = volumes_->items[number];
    const RayVolume& volume = rays.volume;
    const Ray ray = rayOf(number);
    Passage& kept = memory_->passages[number];
    Passage passage = kept;
    const auto stopOf = [&](int index) { return lesserOf(batch.stops[index], passage.ends); };
    const auto placeAt = [&](float distance) { return TransferTable::placeOf(volume.levels.at(ray.at(distance))); };
    const auto shadeAt = [&](float distance, bool isFaint) {
      return rays.lighting.at(volume.levels, ray.at(distance), slopesOf(number),
                              quickQuotient((distance - passage.cutAt) * rays.step, passage.step), isFaint);
    };
    std::array<float, stepsPerBatch + 1> places{};
    UNROLL
    for (int index = 1; index <= stepsPerBatch; ++index) places[index] = placeAt(stopOf(index));
    const bool goesOn = passage.lastStop == stopOf(0);
    const bool isUnread = std::isnan(passage.lastPlace);
    places[0] = goesOn && !isUnread ? passage.lastPlace : placeAt(stopOf(0));
    kept.lastStop = stopOf(stepsPerBatch);
    kept.lastPlace = places[stepsPerBatch];

    std::array<Float3, stepsPerBatch> glows{};
    std::array<float, stepsPerBatch> depths{};
    float transmittance = transmittance_;
    float glowWeight = 0;
    float weightedDistance = 0;
    TransferPoint from = volume.table.pointAt(places[0]);
    // A side or a clip plane has cut through matter.
    if (goesOn && isUnread && !std::isnan(from.place) && from.density > 0) kept.cutAt = passage.cutAt = stopOf(0);
    // Unrolled, this would not fit a GPU's instruction cache.
    NO_UNROLL
    for (int step = 0; step < stepsPerBatch; ++step) {
      const float length = stopOf(step + 1) - stopOf(step);
      const TransferPoint to = volume.table.pointAt(places[step + 1]);
      if (std::isnan(from.place) && to.density > 0) kept.cutAt = passage.cutAt = stopOf(step + 1);
      Matter matter = Matter::between(volume.table, from, to, length * passage.thickness);
      from = to;
      if (matter.depth <= 0) continue;
      const float place = stopOf(step) + length * matter.share;
      if (volume.kind >= RayVolume::Kind::COLORS) tint(volume, ray, place, length, matter);
      if (rays.opacity < 1) matter.depth = fadedDepth(matter.depth, rays.opacity, kept.transmittance);
      const float ofChannel = volume.kind == RayVolume::Kind::CHANNEL ? matter.depth : 0;
      batch.depths[step] += matter.depth - ofChannel;
      batch.channelDepths[step] = greaterOf(batch.channelDepths[step], ofChannel);
      const float weight = transmittance * opacityOf(matter.depth);
      transmittance -= weight;
      if (rays.lighting.isOn && weight > brightStep) {
        batch.glows[step] = batch.glows[step] + shadeAt(place, false).of(matter.color * matter.depth, matter.depth);
      } else {
        glows[step] = matter.color * matter.depth;
        depths[step] = matter.depth;
        glowWeight += weight;
        weightedDistance += weight * place;
      }
    }
    const bool isShaded = rays.lighting.isOn && glowWeight > faintestShaded;
    const Illumination shade = isShaded ? shadeAt(quickQuotient(weightedDistance, glowWeight), true) : Illumination{};
    UNROLL
    for (int step = 0; step < stepsPerBatch; ++step)
      batch.glows[step] = batch.glows[step] + shade.of(glows[step], depths[step]);
  }

  PORTABLE void absorb(const Batch& batch) {
    UNROLL
    for (int step = 0; step < stepsPerBatch; ++step) {
      const float depth = batch.depths[step] + batch.channelDepths[step];

      if (depth < thinnest) continue;
      const float weight = transmittance_ * opacityOf(depth);
      transmittance_ -= weight;
      color_ = color_ + batch.glows[step] * quickQuotient(weight, depth);
    }
  }

  const VolumeList* volumes_;
  Memory* memory_;
  int x_;
  int y_;
  float phase_;
  float distance_ = INFINITY;
  Float3 color_{};
  float transmittance_ = 1;
};

}  // namespace inventor_cuda::algorithms
