#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "algorithms/core/Elements.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/resample/Resample.h"
#include "interop/Error.h"

namespace inventor_cuda::algorithms {
namespace {

using Row = std::array<double, 4>;

/// In samples.
constexpr double tolerance = 1e-3;

bool isWhole(const Row& row) {
  return std::ranges::all_of(row, [](double number) { return number == std::rint(number); });
}

/// The least and the greatest that the row gives over the indices of a grid.
std::pair<double, double> reachOf(const Row& row, const Dimensions& size) {
  std::pair reach(row[3], row[3]);
  for (int axis = 0; axis < 3; ++axis)
    (row[axis] < 0 ? reach.first : reach.second) += row[axis] * static_cast<double>(size[axis] - 1);
  return reach;
}

/// A place along one axis of the source, in fixed point. It is as fine as a double, which most cards are slow with,
/// and a tie between two samples falls the same way on every device.
struct Axis {
  Axis(const Row& row, const Dimensions& size, std::int64_t length, std::int64_t elementStride)
      : last(static_cast<int>(length - 1)), stride(elementStride) {
    double most = static_cast<double>(length) + std::abs(row[3]);
    for (int axis = 0; axis < 3; ++axis) most += std::abs(row[axis]) * static_cast<double>(size[axis]);
    const bool isInReach = most < 0x1p40 && length < INT32_MAX - 4;
    if (!isInReach) throw Error("an axis has 2^31 samples, or the two grids are 2^40 samples apart");
    shift = 60 - std::ilogb(most);
    for (int axis = 0; axis < 4; ++axis) steps[axis] = std::llround(std::ldexp(row[axis], shift));
    const std::int64_t half = std::int64_t{1} << (shift - 1);
    margin = half + (half >> 20);
    span = ((length - 1) << shift) + 2 * margin;
  }

  PORTABLE std::int64_t placeOf(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return steps[0] * x + steps[1] * y + steps[2] * z + steps[3];
  }
  PORTABLE bool holds(std::int64_t place) const { return static_cast<std::uint64_t>(place + margin) <= span; }

  template <class Real>
  PORTABLE Real fractionOf(std::int64_t place) const {
    const std::uint64_t bits = static_cast<std::uint64_t>(place) << (64 - shift);
    if constexpr (sizeof(Real) == sizeof(float))
      return static_cast<float>(static_cast<std::uint32_t>(bits >> 32)) * 0x1p-32F;
    return static_cast<Real>(bits) * Real(0x1p-64);
  }

  /// Restricts the axis to a box of the result and a box of the source. Every position stays exactly the same.
  Axis within(const Dimensions& resultOrigin, std::int64_t sourceFirst, std::int64_t sourceLength) const {
    Axis part = *this;
    part.steps[3] = placeOf(resultOrigin[0], resultOrigin[1], resultOrigin[2]);
    part.first = static_cast<int>(sourceFirst);
    part.last = static_cast<int>(sourceLength - 1);
    return part;
  }

  std::array<std::int64_t, 4> steps{};
  int shift = 0;
  int first = 0;
  int last;                 ///< Counted from the first.
  std::int64_t margin = 0;  ///< Half a sample, and a little for rounding.
  std::uint64_t span = 0;
  std::int64_t stride;
};

/// The samples along one axis that a place draws on.
template <class Real, int taps>
struct Stencil {
  PORTABLE Stencil(const Axis& axis, std::int64_t place) : isInside(axis.holds(place)) {
    const int below = isInside ? static_cast<int>((taps == 1 ? place + axis.margin : place) >> axis.shift) : 0;
    UNROLL
    for (int tap = 0; tap < taps; ++tap)
      offsets[tap] =
          static_cast<unsigned>(clamped(below - axis.first - (taps - 1) / 2 + tap, 0, axis.last)) * axis.stride;
    [[maybe_unused]] const Real t = axis.fractionOf<Real>(place);
    if constexpr (taps == 1) weights = {1};
    if constexpr (taps == 2) weights = {1 - t, t};
    if constexpr (taps == 4)
      weights = {((2 - t) * t - 1) * t / 2, ((3 * t - 5) * t * t + 2) / 2, ((4 - 3 * t) * t + 1) * t / 2,
                 (t - 1) * t * t / 2};
  }

  /// A weight of 0 is left out, so that it spreads no NaN.
  PORTABLE void add(Real& sum, int tap, Real value) const {
    if (weights[tap] != 0) sum += weights[tap] * value;
  }

  bool isInside;
  std::array<std::int64_t, taps> offsets;
  std::array<Real, taps> weights;
};

/// With `keepsZ`, a step along the result's z is one along the source's z alone, as it is unless a grid is oblique.
template <class From, class To, int taps>
struct Sample {
  using Real = std::conditional_t<std::is_same_v<To, double>, double, float>;
  using Line = Stencil<Real, taps>;

  /// A call takes this many slices, which share most of the work of finding their samples.
  static constexpr int slicesPerCall = 8;

  PORTABLE static To blend(const From* part, const Line& x, const Line& y, const Line& z) {
    if constexpr (taps == 1) return static_cast<To>(part[x.offsets[0] + y.offsets[0] + z.offsets[0]]);
    Real sum = 0;
    UNROLL
    for (int k = 0; k < taps; ++k) {
      Real plane = 0;
      UNROLL
      for (int j = 0; j < taps; ++j) {
        const From* const row = part + y.offsets[j] + z.offsets[k];
        Real line = 0;
        UNROLL
        for (int i = 0; i < taps; ++i) x.add(line, i, static_cast<Real>(row[x.offsets[i]]));
        y.add(plane, j, line);
      }
      z.add(sum, k, plane);
    }
    return static_cast<To>(sum);
  }

  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t group) const {
    const std::int64_t first = group * slicesPerCall;
    const auto count = static_cast<int>(lesserOf<std::int64_t>(size[2] - first, slicesPerCall));
    NO_UNROLL
    for (int part = 0; part < parts; ++part) {
      Dimensions place{axes[0].placeOf(x, y, first), axes[1].placeOf(x, y, first), axes[2].placeOf(x, y, first)};
      Line alongX(axes[0], place[0]);
      Line alongY(axes[1], place[1]);
      To* out = result + ((first * size[1] + y) * size[0] + x) * parts + part;
      NO_UNROLL
      for (int slice = 0; slice < count; ++slice, out += size[0] * size[1] * parts) {
        const Line alongZ(axes[2], place[2]);
        const To value = blend(source + part, alongX, alongY, alongZ);
        *out = alongX.isInside && alongY.isInside && alongZ.isInside ? value : outside;
        place[2] += axes[2].steps[2];
        if (keepsZ) continue;
        alongX = Line(axes[0], place[0] += axes[0].steps[2]);
        alongY = Line(axes[1], place[1] += axes[1].steps[2]);
      }
    }
  }

  const From* source;
  To* result;
  Dimensions size;
  int parts;
  std::array<Axis, 3> axes;
  To outside;
  bool keepsZ = axes[0].steps[2] == 0 && axes[1].steps[2] == 0;
};

#ifdef __CUDACC__
/// Linear samples of one component on an oblique grid. A block takes a square in place of a row, which meets fewer
/// cache lines, and inside the source a sample needs one address and no checks.
template <class From, class To>
struct SampleObliquely {
  using Whole = Sample<From, To, 2>;
  using Real = typename Whole::Real;
  static constexpr unsigned side = 16;
  static constexpr int slicesPerCall = 16;

  /// NaN at the source's sides and beyond them.
  __device__ To innerSampleAt(const Dimensions& place) const {
    const auto& [alongX, alongY, alongZ] = whole.axes;
    std::array<int, 3> below{};
    bool isInner = true;
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t index = (place[axis] >> whole.axes[axis].shift) - whole.axes[axis].first;
      isInner &= static_cast<std::uint64_t>(index) < static_cast<unsigned>(whole.axes[axis].last);
      below[axis] = static_cast<int>(index);
    }
    if (!isInner) return NAN;
    const From* const corner = whole.source + (std::int64_t{below[2]} * static_cast<int>(alongZ.stride) +
                                               (below[1] * static_cast<int>(alongY.stride) + below[0]));
    const auto blend = [](Real a, Real b, Real t) { return std::fma(t, b, (1 - t) * a); };
    const Real tx = alongX.template fractionOf<Real>(place[0]);
    const Real ty = alongY.template fractionOf<Real>(place[1]);
    const auto planeAt = [&](const From* row) {
      const From* const next = row + alongY.stride;
      return blend(blend(__ldg(row), __ldg(row + 1), tx), blend(__ldg(next), __ldg(next + 1), tx), ty);
    };
    return blend(planeAt(corner), planeAt(corner + alongZ.stride), alongZ.template fractionOf<Real>(place[2]));
  }

  __device__ void operator()(unsigned thread, unsigned square, std::int64_t group) const {
    const std::int64_t x = square % squaresAcross * side + thread % side;
    const std::int64_t y = square / squaresAcross * side + thread / side;
    if (x >= whole.size[0] || y >= whole.size[1]) return;
    const std::int64_t first = group * slicesPerCall;
    const auto count = static_cast<int>(lesserOf<std::int64_t>(whole.size[2] - first, slicesPerCall));
    const auto& [alongX, alongY, alongZ] = whole.axes;
    Dimensions place{alongX.placeOf(x, y, first), alongY.placeOf(x, y, first), alongZ.placeOf(x, y, first)};
    To* out = whole.result + (first * whole.size[1] + y) * whole.size[0] + x;
    NO_UNROLL
    for (int slice = 0; slice < count; ++slice, out += whole.size[0] * whole.size[1]) {
      To value = innerSampleAt(place);
      // A sample beside a hole is not finite either, even if the hole has no weight, so take the careful path.
      if (!std::isfinite(value)) {
        using Line = typename Whole::Line;
        const bool isInside = alongX.holds(place[0]) && alongY.holds(place[1]) && alongZ.holds(place[2]);
        value = isInside
                    ? Whole::blend(whole.source, Line(alongX, place[0]), Line(alongY, place[1]), Line(alongZ, place[2]))
                    : whole.outside;
      }
      __stcs(out, value);
      UNROLL
      for (int axis = 0; axis < 3; ++axis) place[axis] += whole.axes[axis].steps[2];
    }
  }

  Whole whole;
  unsigned squaresAcross;
};
#endif

template <class From, class To, int taps>
void sample(Stream stream, const Resampling& task, const ConstArrayView& source, const Dimensions& sourceOrigin,
            const ArrayView& result, const Dimensions& resultOrigin) {
  const Dimensions& length = source.layout.dimensions;
  const Dimensions& size = result.layout.dimensions;
  const int parts = partsPerSample(result.layout);
  const auto axisOf = [&](int axis, std::int64_t stride) {
    return Axis(task.toSource[axis], task.size, task.source.dimensions[axis], stride)
        .within(resultOrigin, sourceOrigin[axis], length[axis]);
  };
  const std::array axes{axisOf(0, parts), axisOf(1, parts * length[0]), axisOf(2, parts * length[0] * length[1])};
  const To outside = task.isOfLabels() ? 0 : std::numeric_limits<To>::quiet_NaN();
  using Operation = Sample<From, To, taps>;
  const double instructions = Operation::slicesPerCall * parts * (32 + taps * taps * taps) *
                              (2 + arithmeticCost(stream.device(), std::is_same_v<To, double>));
  const Operation operation{
      static_cast<const From*>(source.data), static_cast<To*>(result.data), size, parts, axes, outside};
#ifdef __CUDACC__
  if constexpr (taps == 2) {
    using Oblique = SampleObliquely<From, To>;
    const auto fitsInt = [](const Dimensions& sides) { return sides[0] * sides[1] <= INT32_MAX; };
    if (!stream.isHost() && !operation.keepsZ && parts == 1 && fitsInt(task.source.dimensions) && fitsInt(task.size)) {
      const auto across = divideRoundingUp<std::int64_t>(size[0], Oblique::side);
      const Dimensions calls{Oblique::side * Oblique::side,
                             across * divideRoundingUp<std::int64_t>(size[1], Oblique::side),
                             divideRoundingUp<std::int64_t>(size[2], Oblique::slicesPerCall)};
      return detail::forEachOnCuda(stream, calls, Oblique{operation, static_cast<unsigned>(across)}, 2 * instructions);
    }
  }
#endif
  forEach(stream, {size[0], size[1], divideRoundingUp<std::int64_t>(size[2], Operation::slicesPerCall)}, operation,
          instructions);
}

/// As scikit-image smooths before it shrinks.
std::array<double, 3> smoothingFor(const Resampling& task) {
  std::array<double, 3> sigma{};
  for (int axis = 0; axis < 3 && task.interpolation == Interpolation::AUTO && !task.isOfLabels(); ++axis) {
    Row row = task.toSource[axis];
    for (int column = 0; column < 3; ++column) row[column] = task.size[column] > 1 ? row[column] : 0;
    const double wanted = (std::hypot(row[0], row[1], row[2]) - 1) / 2;
    // A narrower Gaussian has one tap.
    if (wanted >= 0.125) sigma[axis] = std::min(wanted, maxSigma);
  }
  return sigma;
}

/// Copies the samples with 0 for each hole. With `isWeight`, writes 1 for each sample that is not a hole.
template <class Real>
struct FillHoles {
  PORTABLE void operator()(std::int64_t index) const {
    filled[index] = std::isnan(source[index]) ? 0 : isWeight ? 1 : source[index];
  }

  const Real* source;
  Real* filled;
  bool isWeight;
};

template <class Real>
struct DivideByWeights {
  PORTABLE void operator()(std::int64_t index) const {
    // Away from holes the sum is left as it is, so that it equals the result for an array or tile without holes.
    if (weights[index] < Real(0.99999))
      sums[index] = weights[index] < Real(0.5) ? Real(NAN) : sums[index] / weights[index];
  }

  Real* sums;
  const Real* weights;
};

/// Averages the samples that exist, since each hole would otherwise grow by the Gaussian's reach.
ConstArrayView smoothed(Stream stream, const ConstArrayView& source, const std::array<double, 3>& sigma,
                        const Dimensions& whole, ResampleWorkspace& workspace) {
  const Layout layout = source.layout.asFloating();
  const auto viewOf = [&](Buffer& memory) {
    return ArrayView{memory.reserve(stream.context(), layout.byteCount()), layout};
  };
  const ArrayView sums = viewOf(workspace.smoothed);
  const bool inOnePass = isOnePass(stream, sums.layout.sized(whole), sigma);
  if (isInteger(source.layout.type) || workspace.summary.of(stream, source, ++workspace.runs).nanCount == 0) {
    gaussian(stream, source, sums, sigma, Boundary::REFLECT, workspace.gaussian, inOnePass);
    return sums;
  }

  const ArrayView filled = viewOf(workspace.filled);
  const ArrayView weights = viewOf(workspace.weights);
  const std::int64_t count = layout.sampleCount() * partsPerSample(layout);
  visitPrecision(layout.type, [&](auto tag) {
    using Real = typename decltype(tag)::Type;
    for (const bool isWeight : {false, true}) {
      forEachIndex(stream, count,
                   FillHoles<Real>{static_cast<const Real*>(source.data), static_cast<Real*>(filled.data), isWeight});
      gaussian(stream, filled, isWeight ? weights : sums, sigma, Boundary::REFLECT, workspace.gaussian, inOnePass);
    }
    forEachIndex(stream, count,
                 DivideByWeights<Real>{static_cast<Real*>(sums.data), static_cast<const Real*>(weights.data)});
  });
  return sums;
}

}  // namespace

Resampling::Resampling(Layout array, const Dimensions& resultSize, const Matrix& toIndices, Interpolation chosen)
    : source(std::move(array)),
      size(resultSize),
      toSource(toIndices),
      interpolation(chosen == Interpolation::AUTO && source.description.palette ? Interpolation::NEAREST : chosen) {
  for (int axis = 0; axis < 3; ++axis) {
    Row& row = toSource[axis];
    Row whole{};
    Row excess{};
    for (int column = 0; column < 4; ++column) {
      if (column < 3 && size[column] == 1) row[column] = identityMatrix[axis][column];
      whole[column] = std::rint(row[column]);
      excess[column] = row[column] - whole[column];
    }
    const auto [low, high] = reachOf(excess, size);
    if (std::max(-low, high) < tolerance) row = whole;
    if (size[axis] == 1 && source.dimensions[axis] == 1) row = identityMatrix[axis];
  }
}

bool Resampling::onlyReorders() const {
  for (int axis = 0; axis < 3; ++axis) {
    const auto [low, high] = reachOf(toSource[axis], size);
    if (!isWhole(toSource[axis]) || low < 0 || high >= static_cast<double>(source.dimensions[axis])) return false;
  }
  return smoothingFor(*this) == std::array<double, 3>{};
}

bool Resampling::blends() const {
  if (interpolation == Interpolation::NEAREST || isOfLabels()) return false;
  return !std::ranges::all_of(toSource, isWhole) || smoothingFor(*this) != std::array<double, 3>{};
}

double Resampling::coveredShare() const {
  double share = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const auto [low, high] = reachOf(toSource[axis], size);
    const double inside = std::min(high, static_cast<double>(source.dimensions[axis]) - 0.5) - std::max(low, -0.5);
    share *= inside < 0 ? 0 : (inside + 1) / (high - low + 1);
  }
  return share;
}

Box Resampling::sourceBoxFor(const Box& box) const {
  const std::array<double, 3> sigma = smoothingFor(*this);
  Box read;
  for (int axis = 0; axis < 3; ++axis) {
    Row row = toSource[axis];
    for (int column = 0; column < 3; ++column) row[3] += row[column] * static_cast<double>(box.origin[column]);
    const auto [low, high] = reachOf(row, box.size);
    // The margin is twice the smoothing's reach, so that even a box at an edge is longer than the reach, and is
    // smoothed by the same kernel as the whole array.
    const std::int64_t least = sigma[2] > 0 ? VolumePass::leastSize[axis] : 0;
    const auto margin = static_cast<double>(greaterOf(3 + 2 * gaussianRadius(sigma[axis]), least));
    const auto last = static_cast<double>(source.dimensions[axis] - 1);
    read.origin[axis] = static_cast<std::int64_t>(clamped(low - margin, 0.0, last));
    read.size[axis] = static_cast<std::int64_t>(clamped(high + margin, 0.0, last)) + 1 - read.origin[axis];
  }
  return read;
}

std::size_t Resampling::workBytes(const Dimensions& part) const {
  if (smoothingFor(*this) == std::array<double, 3>{}) return 0;
  const Box middle{{(size[0] - part[0]) / 2, (size[1] - part[1]) / 2, (size[2] - part[2]) / 2}, part};
  return (isInteger(source.type) ? 2 : 4) * source.asFloating().sized(sourceBoxFor(middle).size).byteCount();
}

void resample(Stream stream, const Resampling& task, const ConstArrayView& source, const Dimensions& sourceOrigin,
              const ArrayView& result, const Dimensions& resultOrigin, ResampleWorkspace& workspace) {
  if (result.layout.sampleCount() == 0) return;
  const std::array<double, 3> sigma = smoothingFor(task);
  const ConstArrayView sampled =
      sigma == std::array<double, 3>{} ? source : smoothed(stream, source, sigma, task.source.dimensions, workspace);
  const bool isNearest = !task.blends() || std::ranges::all_of(task.toSource, isWhole);
  visitRealType(partTypeOf(sampled.layout.type), [&](auto tag) {
    using From = typename decltype(tag)::Type;
    using Real = RealFor<From>;
    const auto run = isInteger(result.layout.type)                ? sample<From, From, 1>
                     : isNearest                                  ? sample<From, Real, 1>
                     : task.interpolation == Interpolation::CUBIC ? sample<From, Real, 4>
                                                                  : sample<From, Real, 2>;
    run(stream, task, sampled, sourceOrigin, result, resultOrigin);
  });
}

}  // namespace inventor_cuda::algorithms
