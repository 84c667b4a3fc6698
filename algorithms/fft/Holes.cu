#include <vector>

#include "algorithms/core/Elements.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/fft/Holes.h"
#include "algorithms/fft/LinePass.h"

// Holes are filled by pushing and pulling (Gortler and others, 1996): the samples are averaged into ever coarser
// levels, and on the way back each hole is interpolated from the level above, and relaxed towards its neighbours.
namespace inventor_cuda::algorithms {
namespace {

template <class Real>
struct HoleLevel {
  PORTABLE std::int64_t indexOf(const Dimensions& at, int part) const {
    return ((at[2] * size[1] + at[1]) * size[0] + at[0]) * parts + part;
  }
  std::int64_t count() const { return size[0] * size[1] * size[2] * parts; }

  Dimensions size;
  int parts;
  const Real* holed;
  Real* filled;
};

template <class Real>
struct Push {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    for (int part = 0; part < fine.parts; ++part) {
      Real sum = 0;
      int count = 0;
      for (int corner = 0; corner < 8; ++corner) {
        Dimensions at{x, y, z};
        bool exists = true;
        UNROLL
        for (int axis = 0; axis < 3; ++axis) {
          const int step = corner >> axis & 1;
          at[axis] = axes[axis] ? 2 * at[axis] + step : at[axis];
          exists &= axes[axis] ? at[axis] < fine.size[axis] : step == 0;
        }
        const Real value = exists ? fine.holed[fine.indexOf(at, part)] : NAN;
        sum += isHole(value) ? 0 : value / 8;
        count += isHole(value) ? 0 : 1;
      }
      means[coarse.indexOf({x, y, z}, part)] = count > 0 ? sum / count * 8 : NAN;
    }
  }

  HoleLevel<Real> fine;
  HoleLevel<Real> coarse;
  Real* means;
  FftAxes axes;
};

template <class Real>
struct Pull {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    for (int part = 0; part < fine.parts; ++part) {
      const std::int64_t index = fine.indexOf({x, y, z}, part);
      const Real own = fine.holed[index];
      Real sum = 0;
      for (int corner = 0; coarse.filled && isHole(own) && corner < 8; ++corner) {
        Dimensions at{x, y, z};
        Real weight = 1;
        UNROLL
        for (int axis = 0; axis < 3; ++axis) {
          const int isFar = corner >> axis & 1;
          if (axes[axis])
            at[axis] = clamped<std::int64_t>(at[axis] / 2 + isFar * (at[axis] % 2 * 2 - 1), 0, coarse.size[axis] - 1);
          weight *= isFar != 0 ? 0.25F : 0.75F;
        }
        sum += weight * coarse.filled[coarse.indexOf(at, part)];
      }
      fine.filled[index] = isHole(own) ? sum : own;
    }
  }

  HoleLevel<Real> fine;
  HoleLevel<Real> coarse;
  FftAxes axes;
};

/// Relaxes the holes on one colour of a chessboard, whose neighbours all have the other colour.
template <class Real>
struct Relax {
  PORTABLE void operator()(std::int64_t pair, std::int64_t y, std::int64_t z) const {
    const Dimensions at{2 * pair + (y + z + color) % 2, y, z};
    const Dimensions strides{level.parts, level.parts * level.size[0], level.parts * level.size[0] * level.size[1]};
    for (int part = 0; at[0] < level.size[0] && part < level.parts; ++part) {
      const std::int64_t index = level.indexOf(at, part);
      if (!isHole(level.holed[index])) continue;
      Real sum = 0;
      int count = 0;
      UNROLL
      for (int side = 0; side < 6; ++side) {
        const int axis = side / 2;
        const int step = side % 2 * 2 - 1;
        if (!axes[axis] || at[axis] + step < 0 || at[axis] + step >= level.size[axis]) continue;
        sum += level.filled[index + step * strides[axis]] / 8;
        ++count;
      }
      if (count > 0) level.filled[index] = sum / count * 8;
    }
  }

  HoleLevel<Real> level;
  FftAxes axes;
  int color;
};

template <class Real>
void fillHolesAs(Stream stream, const HoleLevel<Real>& finest, const FftAxes& axes, Buffer& scratch) {
  std::vector levels{finest};
  std::int64_t numbers = 0;
  for (;;) {
    HoleLevel<Real> next{levels.back().size, finest.parts};
    for (int axis = 0; axis < 3; ++axis) next.size[axis] = axes[axis] ? (next.size[axis] + 1) / 2 : next.size[axis];
    if (next.size == levels.back().size) break;
    numbers += 2 * levels.emplace_back(next).count();
  }
  Real* memory = scratch.reserveFor<Real>(stream.context(), numbers);
  for (std::size_t index = 1; index < levels.size(); ++index) {
    HoleLevel<Real>& level = levels[index];
    level.holed = memory;
    level.filled = memory + level.count();
    forEach(stream, level.size, Push<Real>{levels[index - 1], level, memory, axes});
    memory += 2 * level.count();
  }
  constexpr int sweeps = 3;
  for (HoleLevel<Real> above{}; !levels.empty(); levels.pop_back()) {
    const HoleLevel<Real>& level = levels.back();
    forEach(stream, level.size, Pull<Real>{level, above, axes});
    for (int turn = 0; turn < 2 * sweeps; ++turn)
      forEach(stream, {(level.size[0] + 1) / 2, level.size[1], level.size[2]}, Relax<Real>{level, axes, turn % 2});
    above = level;
  }
}

template <class Real>
struct RestoreHoles {
  PORTABLE void operator()(std::int64_t index) const {
    if (isHole(source[index])) result[index] = source[index];
  }

  const Real* source;
  Real* result;
};

template <class Real>
struct EstimateOffset {
  static constexpr int mostSamples = 16;

  PORTABLE void operator()(std::int64_t number, std::int64_t y, std::int64_t z) const {
    const Dimensions member{number / parts, y, z};
    std::array<Real, mostSamples> values{};
    // All the loads are in flight together.
    visitType(source.type, [&](auto tag) {
      UNROLL
      for (int sample = 0; sample < mostSamples; ++sample) {
        const std::int64_t index = ((member[2] * size[1] + member[1]) * size[0]) * parts + number + places[sample];
        values[sample] = convert<Real>(source.at(tag, index));
      }
    });
    // Values are summed relative to the first, so that the mean of constant data is exact.
    Real pivot = 0;
    Real sum = 0;
    int count = 0;
    bool isToOneSide = true;
    UNROLL
    for (const Real value : values) {
      if (isHole(value)) continue;
      if (count++ == 0) pivot = value;
      isToOneSide &= pivot > 0 ? value > 0 : value < 0;
      sum += value / (2 * mostSamples) - pivot / (2 * mostSamples);
    }
    offsets[(z * members[1] + y) * members[0] * parts + number] =
        count > 0 && isToOneSide ? pivot + sum / count * (2 * mostSamples) : 0;
  }

  ElementReader source;
  Dimensions size;
  Dimensions members;
  int parts;
  Real* offsets;
  std::array<std::int64_t, mostSamples> places{};
};

}  // namespace

void fillHoles(Stream stream, const ConstArrayView& source, const ArrayView& filled, const FftAxes& axes,
               Buffer& scratch) {
  visitPrecision(source.layout.type, [&](auto tag) {
    using Real = typename decltype(tag)::Type;
    const HoleLevel<Real> finest{source.layout.dimensions, partsPerSample(source.layout),
                                 static_cast<const Real*>(source.data), static_cast<Real*>(filled.data)};
    fillHolesAs(stream, finest, axes, scratch);
  });
}

void restoreHoles(Stream stream, const ConstArrayView& source, const ArrayView& result) {
  visitPrecision(source.layout.type, [&](auto tag) {
    using Real = typename decltype(tag)::Type;
    forEachIndex(stream, source.layout.sampleCount() * partsPerSample(source.layout),
                 RestoreHoles<Real>{static_cast<const Real*>(source.data), static_cast<Real*>(result.data)});
  });
}

void estimateOffsets(Stream stream, const ConstArrayView& source, const FftAxes& axes, void* offsets) {
  visitPrecision(source.layout.type, [&](auto tag) {
    using Real = typename decltype(tag)::Type;
    const Dimensions& size = source.layout.dimensions;
    const int parts = partsPerSample(source.layout);
    EstimateOffset<Real> estimate{ElementReader({source.data, source.layout.as(partTypeOf(source.layout.type))}),
                                  size,
                                  {axes[0] ? 1 : size[0], axes[1] ? 1 : size[1], axes[2] ? 1 : size[2]},
                                  parts,
                                  static_cast<Real*>(offsets)};
    for (int sample = 0; sample < estimate.mostSamples; ++sample) {
      // Odd steps through sixteenths of each axis spread the samples over the array.
      for (int axis = 2; axis >= 0; --axis) {
        const std::int64_t place = (2 * (sample * (4 * axis + 1 + axis / 2 * 2) % 16) + 1) * size[axis] / 32;
        estimate.places[sample] = estimate.places[sample] * size[axis] + (axes[axis] ? place : 0);
      }
      estimate.places[sample] *= parts;
    }
    forEach(stream, {estimate.members[0] * parts, estimate.members[1], estimate.members[2]}, estimate);
  });
}

}  // namespace inventor_cuda::algorithms
