#pragma once

#include "algorithms/volume/Matter.h"

namespace inventor_cuda::algorithms {

/// A ray ends at this transmittance, since any further light would round to 0 in eight bits.
inline constexpr float darkness = 0.0019F;

/// Composites a few volumes of values, with all state in a GPU's registers. In each step their optical depths add up,
/// and each gives its colour in proportion. With `areChannels` they are channels of one array, which share a ray and do
/// not dim each other. Bricks work only for a single volume or for channels. With `isTinted`, a single volume has
/// colours or labels.
template <int count, bool areChannels, bool mayHaveBricks = areChannels, bool isTinted = false>
class CompositeMarcher {
 public:
  struct Memory {};

  PORTABLE CompositeMarcher(const VolumeList& volumes, int x, int y, Stretch seen, float phase, Memory& /*memory*/)
      : volumes_(&volumes), x_(x), y_(y), phase_(phase) {
    UNROLL
    for (int grid = 0; grid < grids; ++grid) {
      const VolumeRays& rays = volumes.items[grid];
      const Stretch stretch = rays.stretchAt(x, y, seen);
      if (!stretch.exists()) continue;
      const Float3 direction = rays.directions.at(x, y);
      const float speed = lengthOf(direction);
      passages_[grid] = {{rays.origins.at(x, y), direction},
                         {stretch.from, lesserOf(stretch.to, stretch.from + rays.diagonal / speed)},
                         lengthOf(rays.volume.toThickness * direction),
                         speed};
      step_ = lesserOf(step_, rays.step / speed);
      distance_ = lesserOf(distance_, stretch.from);
      end_ = greaterOf(end_, passages_[grid].stretch.to);
    }
    if (hasBricks() && distance_ < end_) enter(brickAt(distance_));
    setStep(step_);
    UNROLL
    for (int index = 0; index < count; ++index) {
      const float from = passageOf(index).stretch.from;
      cuts_[index] = distance_ < end_ && pointAt(index, from).density > 0 ? from : -INFINITY;
    }
  }

  PORTABLE void march(float end) {
    end = lesserOf(end, end_);
    if (distance_ >= end) return;
    float next = stopAfter(distance_, step_, phase_);
    bool knowsLast = false;
    while (distance_ < end && transmittance_ > darkness) {
      if (hasBricks() && advanceBrick()) next = lesserOf(next, distance_ + step_);
      const float clear = hasBricks() ? lesserOf(clearUntil(), turnsAt_ + stepsPerBatch * step_) : clearUntil();
      // A leap is of whole batches, so that the picture does not depend on where the cells lie.
      const float batches = std::floor(quickQuotient(clear - next + step_, stepsPerBatch * step_));
      if (clear >= end) {
        distance_ = end;
      } else if (batches > 0) {
        distance_ = next + (batches * stepsPerBatch - 1) * step_;
        knowsLast = false;
      } else {
        if (!knowsLast) findLastPoints();
        knowsLast = true;
        if (count == 1 || !absorbHaze(next, end)) absorbBatch(next, end);
      }
      next = distance_ + step_;
    }
  }

  PORTABLE Premultiplied color() const {
    const float opacity = volumes_->items[0].opacity;
    return {color_ * opacity, (1 - transmittance_) * opacity};
  }

 private:
  static constexpr int grids = areChannels ? 1 : count;

  struct Passage {
    Ray ray{};
    Stretch stretch{-0x1p100F, -0x1p100F};
    // Both are per unit of distance along the ray.
    float thickness = 0;
    float speed = 0;  ///< In samples.
  };

  /// What the faint steps of a batch give, before it is shaded.
  struct Glow {
    PORTABLE void add(Float3 own, float share, float distance) {
      color = color + own * share;
      weight += share;
      weightedDistance += share * distance;
    }

    Float3 color;
    float weight;
    float weightedDistance;
  };

  template <class T>
  using Each = std::array<T, count>;

  PORTABLE bool hasBricks() const { return mayHaveBricks && volumeOf(0).pages != nullptr; }

  /// The step has a lower limit, since adding a tiny step would not change a float distance.
  PORTABLE void setStep(float step) {
    step_ = greaterOf(step, greaterOf(std::abs(distance_), std::abs(end_)) * 0x1p-21F);
  }

  PORTABLE RayInBrick brickAt(float distance) const {
    const VolumeRays& rays = gridOf(0);
    return rays.foreseeBrickAt({rays.origins.at(x_, y_), rays.directions.at(x_, y_), 0, phase_}, distance);
  }

  /// Returns whether the ray has entered another brick. Neighbouring rays meet a wall in different batches, and each
  /// would keep its warp waiting, so when one ray has to find its next brick, all do.
  PORTABLE bool advanceBrick() {
    const bool turns = distance_ >= turnsAt_;
    NO_UNROLL
    for (bool isLost = turns && !(distance_ < next_.brickExit); holdsInWarp(isLost);) {
      const bool isFirstTry = next_.brickExit == -INFINITY;
      if (isLost || (isFirstTry && turnsAt_ < end_)) next_ = brickAt(isFirstTry ? turnsAt_ + step_ / 16 : distance_);
      // The ray may only have clipped that brick's corner.
      isLost &= isFirstTry && distance_ >= next_.brickExit && next_.brickExit > -INFINITY;
    }
    if (turns) enter(next_);
    return turns;
  }

  PORTABLE void enter(const RayInBrick& brick) {
    const VolumeRays& rays = gridOf(0);
    rays.volume.pages->ask(brick.wanted);
    passages_[0].ray = brick.ray;
    passages_[0].speed = quickQuotient(rays.step, brick.ray.step);
    setStep(brick.ray.step);
    turnsAt_ = brick.brickExit;
    slopes_ = brick.slopes;
    next_.brickExit = -INFINITY;
  }

  PORTABLE const Passage& passageOf(int index) const { return passages_[areChannels ? 0 : index]; }
  PORTABLE const VolumeRays& gridOf(int index) const { return volumes_->items[areChannels ? 0 : index]; }
  PORTABLE const RayVolume& volumeOf(int index) const { return volumes_->items[index].volume; }

  PORTABLE float within(int index, float distance) const {
    const Stretch& stretch = passageOf(index).stretch;
    return grids == 1 ? distance : quickLesser(quickGreater(distance, stretch.from), stretch.to);
  }
  PORTABLE float placeAt(int index, float distance) const {
    return TransferTable::placeOf(volumeOf(index).levels.at(passageOf(index).ray.at(within(index, distance))));
  }
  PORTABLE Each<float> placesAt(float distance) const {
    Each<float> places{};
    UNROLL
    for (int index = 0; index < count; ++index) places[index] = placeAt(index, distance);
    return places;
  }
  PORTABLE float stopAt(int step, float next, float end) const {
    return quickLesser(next + static_cast<float>(step) * step_, end);
  }
  PORTABLE std::array<Each<float>, stepsPerBatch> placesOfBatch(float next, float end) const {
    std::array<Each<float>, stepsPerBatch> places{};
    UNROLL
    for (int step = 0; step < stepsPerBatch; ++step) places[step] = placesAt(stopAt(step, next, end));
    return places;
  }
  PORTABLE TransferPoint pointAt(int index, float distance) const {
    return volumeOf(index).table.pointAt(placeAt(index, distance));
  }
  PORTABLE Illumination shadeAt(int index, float distance, bool isFaint) const {
    return gridOf(index).lighting.at(volumeOf(index).levels, passageOf(index).ray.at(distance), slopes_,
                                     (distance - cuts_[index]) * passageOf(index).speed, isFaint);
  }
  /// Whether the ray passes from NaN into visible matter.
  PORTABLE bool entersMatter(int index, const TransferPoint& to) const {
    return std::isnan(last_[index].place) && to.density > 0 && !std::isnan(to.place);
  }
  static PORTABLE float combined(float depth, float other) {
    return areChannels ? quickGreater(depth, other) : depth + other;
  }

  /// Channels leap together, by the least of their clearances.
  PORTABLE float clearUntil() const {
    float least = INFINITY;
    int shared = INT32_MAX;
    UNROLL
    for (int index = 0; index < count; ++index) {
      const auto& [ray, stretch, thickness, speed] = passageOf(index);
      const CellGrid& grid = gridOf(index).volume.cells.grid;
      const Int3 cell = ray.cellAt(grid, distance_);
      const int clearance = lesserOf<int>(volumeOf(index).cells.clearances[grid.indexOf(cell)], shared);
      if (areChannels) shared = clearance;
      if (areChannels && index + 1 < count) continue;
      const float own = clearance > 0 ? ray.exitFrom(grid, cell, clearance) : distance_;
      least = lesserOf(least, grids == 1 ? own : distance_ >= stretch.to ? INFINITY : greaterOf(own, stretch.from));
    }
    return least;
  }

  PORTABLE void findLastPoints() {
    UNROLL
    for (int index = 0; index < count; ++index) last_[index] = pointAt(index, distance_);
  }

  PORTABLE void shade(const Each<Glow>& glows) {
    UNROLL
    for (int index = 0; index < count; ++index) {
      const auto& [color, weight, weightedDistance] = glows[index];
      const bool isShaded = gridOf(index).lighting.isOn && weight > faintestShaded;
      color_ =
          color_ + (isShaded ? shadeAt(index, quickQuotient(weightedDistance, weight), true).of(color, weight) : color);
    }
  }

  /// The fast path for batches with no dense or bright step and no step out of NaN. Without those branches, the code
  /// for several volumes fits the instruction cache. For any other batch it returns false and does not advance.
  PORTABLE bool absorbHaze(float next, float end) {
    const auto stopOf = [&](int step) { return stopAt(step, next, end); };
    const auto places = placesOfBatch(next, end);
    Each<Glow> glows{};
    float transmittance = transmittance_;
    bool isHaze = true;
    UNROLL
    for (int step = 0; step < stepsPerBatch; ++step) {
      const float start = step == 0 ? distance_ : stopOf(step - 1);
      Each<float> depths{};
      Each<Float3> colors{};
      float depth = 0;
      UNROLL
      for (int index = 0; index < count; ++index) {
        const TransferTable& table = volumeOf(index).table;
        const TransferPoint to = table.pointAt(places[step][index]);
        const TransferSpan span(last_[index], to);
        isHaze &= !entersMatter(index, to);
        last_[index] = to;
        const float length = within(index, stopOf(step)) - within(index, start);
        // Rounding can make the depth negative, and NaN counts as transparent.
        depths[index] = quickGreater(0, span.density * length * passageOf(index).thickness);
        isHaze &= depths[index] <= densestWhole;
        if (depths[index] > 0) colors[index] = table.colorAt(span.place);
        depth = combined(depth, depths[index]);
      }
      const float hidden = transmittance * opacityOf(depth);
      transmittance -= hidden;
      isHaze &= hidden <= brightStep;
      const float perDepth = quickQuotient(hidden, quickGreater(depth, thinnest));
      UNROLL
      for (int index = 0; index < count; ++index)
        glows[index].add(colors[index], depths[index] * perDepth, (start + stopOf(step)) / 2);
    }
    if (!isHaze) {
      findLastPoints();
      return false;
    }
    transmittance_ = transmittance;
    distance_ = stopOf(stepsPerBatch - 1);
    shade(glows);
    return true;
  }

  PORTABLE void absorbBatch(float next, float end) {
    Each<Glow> glows{};
    // With more code for a step, the unrolled loop would not fit a GPU's instruction cache.
    if constexpr (count == 1 && !isTinted) {
      const auto places = placesOfBatch(next, end);
      UNROLL
      for (int step = 0; step < stepsPerBatch; ++step) absorbStep(stopAt(step, next, end), places[step], glows);
    } else {
      NO_UNROLL
      for (int step = 0; step < stepsPerBatch; ++step)
        absorbStep(stopAt(step, next, end), placesAt(stopAt(step, next, end)), glows);
    }
    shade(glows);
  }

  PORTABLE void absorbStep(float stop, const Each<float>& places, Each<Glow>& glows) {
    Each<Matter> matters{};
    Each<float> distances{};
    float depth = 0;
    UNROLL
    for (int index = 0; index < count; ++index) {
      const TransferTable& table = volumeOf(index).table;
      const TransferPoint to = table.pointAt(places[index]);
      if (entersMatter(index, to)) cuts_[index] = stop;
      const float start = within(index, distance_);
      const float length = within(index, stop) - start;
      matters[index] = Matter::between(table, last_[index], to, length * passageOf(index).thickness);
      last_[index] = to;
      distances[index] = start + length * matters[index].share;
      if (isTinted && matters[index].depth > 0)
        tint(volumeOf(index), passageOf(index).ray, distances[index], length, matters[index]);
      depth = combined(depth, matters[index].depth);
    }
    distance_ = stop;
    if (depth < thinnest) return;
    const float hidden = transmittance_ * opacityOf(depth);
    transmittance_ -= hidden;
    UNROLL
    for (int index = 0; index < count; ++index) {
      const float weight = count == 1 ? hidden : matters[index].depth * quickQuotient(hidden, depth);
      if (gridOf(index).lighting.isOn && weight > brightStep) {
        color_ = color_ + shadeAt(index, distances[index], false).of(matters[index].color * weight, weight);
      } else {
        glows[index].add(matters[index].color, weight, distances[index]);
      }
    }
  }

  const VolumeList* volumes_;
  std::array<Passage, grids> passages_{};
  Each<TransferPoint> last_{};
  Each<float> cuts_{};  ///< Where the ray last entered matter through a side, a clip plane or NaN.
  int x_;
  int y_;
  float phase_;
  float turnsAt_ = INFINITY;
  RayInBrick next_{};  ///< The next brick. Until it is found, its `brickExit` is minus infinity.
  Float3 slopes_{1, 1, 1};
  float step_ = INFINITY;
  float distance_ = INFINITY;
  float end_ = -INFINITY;
  Float3 color_{};
  float transmittance_ = 1;
};

}  // namespace inventor_cuda::algorithms
