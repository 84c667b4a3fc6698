#include "algorithms/fft/FftFilter.h"

#include <algorithm>
#include <bit>
#include <future>
#include <numbers>
#include <ranges>
#include <tuple>

#include "algorithms/core/Elements.h"
#include "algorithms/fft/Holes.h"
#include "algorithms/fft/LineTransform.h"
#include "interop/HostContext.h"
#include "interop/Tally.h"

namespace inventor_cuda::algorithms {
namespace {

/// The array's shape as the filter sees it. Axes of length 1 come last, so that neighbouring lines lie close together.
struct FilterFrame {
  bool operator==(const FilterFrame&) const = default;

  Dimensions size{1, 1, 1};
  Dimensions lengths{1, 1, 1};  ///< Of the transforms, with any padding.
  FftAxes axes{};
  Boundary boundary{};
  int parts = 1;
};

/// The transform for one pass, which is kept for as long as its task stays.
template <class Real>
struct KeptLines {
  LineTask task;
  std::unique_ptr<LineTransform<Real>> transform;
};

}  // namespace

struct FftFilter::State {
  std::tuple<std::array<KeptLines<float>, 5>, std::array<KeptLines<double>, 5>> passes;
  Buffer spectrum;
  Buffer product;
  Buffer offsets;
  Buffer holeLevels;
  Buffer holeFlag{MemoryKind::PINNED};
  std::unique_ptr<Event> firstPassEnd;

  // These describe the source of the cached spectrum.
  std::uint64_t version = 0;
  FilterFrame frame;
  bool hasHoles = false;
};

namespace {

/// Frequencies are in cycles per `unit`, which is a sample's step, so that no unit of length overflows a float.
template <class Real>
RadialGain<Real> radialGainOf(const FilterResponse& response, double unit, double scale = 1) {
  // Finite, so that frequency zero stays zero under the tiniest cutoff.
  const auto inverseSquare = [&](double cutoff) {
    return static_cast<Real>(std::min(std::pow(cutoff * unit, -2), 1e37));
  };
  return {response.mode,
          response.profile,
          static_cast<Real>(response.order),
          inverseSquare(response.cutoff),
          inverseSquare(response.highCutoff),
          static_cast<Real>(scale)};
}

/// In samples, the distance beyond which the filter's weights add up to less than `tolerance`, or infinity.
double reachOf(const FilterResponse& response, double spacing, double tolerance) {
  const bool isSmooth =
      response.profile == FilterProfile::GAUSSIAN ||
      (response.profile == FilterProfile::BUTTERWORTH && response.order == std::round(response.order));
  const RadialGain<double> gain = radialGainOf<double>(response, spacing);
  // A gain that has a corner where the spectrum wraps round gives weights that fall only as the distance's square.
  const double corner = std::max(gain.lowPass(gain.perCutoffSquared / 4),
                                 gain.isBand() ? gain.lowPass(gain.perHighCutoffSquared / 4) : 0);
  if (!isSmooth) return INFINITY;
  const double width = 1 / (2 * std::numbers::pi * response.cutoff * spacing);
  const double decay = response.profile == FilterProfile::GAUSSIAN
                           ? width * std::sqrt(-2 * std::log(tolerance) * (gain.isBand() ? 2 : 1))
                           : width * -std::log(tolerance) / std::sin(std::numbers::pi / 2 / response.order);
  return std::max(decay, std::sqrt(2 * corner / tolerance));
}

std::int64_t paddedLength(std::int64_t length, double reach) {
  if (4 * reach >= static_cast<double>(length)) return 2 * length;
  // The margin is a power of two, since each new length needs its own kernels and spectrum.
  const auto margin = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(std::max(reach, 15.0)) + 1));
  return std::min(quickFftLength(length + 2 * margin), 2 * length);
}

/// One run of the filter.
template <class Real>
class FilterRun {
 public:
  FilterRun(Stream stream, FftFilter::State& state, const ConstArrayView& source, ArrayView result, const FftAxes& axes,
            Boundary boundary, const FilterResponse& response)
      : stream_(stream),
        state_(&state),
        source_(source),
        result_(std::move(result)),
        frame_{.boundary = boundary, .parts = partsPerSample(source.layout)} {
    constexpr double tolerance = 4 * std::numeric_limits<Real>::epsilon();
    const bool isPadded = boundary == Boundary::NEAREST || boundary == Boundary::ZERO;
    double unit = 0;
    double scale = 1;
    for (int from = 0, axis = 0; from < 3; ++from) {
      const std::int64_t size = source.layout.dimensions[from];
      if (size == 1) continue;
      frame_.size[axis] = frame_.lengths[axis] = size;
      frame_.axes[axis] = axes[from];
      if (axes[from]) {
        if (order_.empty()) unit = response.spacing[from];
        order_.push_back(axis);
        const std::int64_t length =
            isPadded ? paddedLength(size, reachOf(response, response.spacing[from], tolerance)) : size;
        const std::int64_t period = boundary == Boundary::REFLECT ? 2 * length : length;
        frame_.lengths[axis] = length;
        frequencies_[axis] = {period, length + 1,
                              static_cast<Real>(unit / response.spacing[from] / static_cast<double>(period))};
        // Undoes the factor by which the forward and inverse transforms multiply.
        scale /= static_cast<double>(boundary == Boundary::REFLECT ? 2 * length : 4 * length);
      }
      ++axis;
    }
    source_.layout.dimensions = result_.layout.dimensions = frame_.size;
    gain_ = radialGainOf<Real>(response, unit, scale);
    gainAtZero_ = radialGainOf<Real>(response, unit).at(0);
    for (const int axis : order_) frequencies_[axis].passingBins = passingBinsOf(frequencies_[axis]);
  }

  void run(std::uint64_t version) {
    Context& context = stream_.context();
    prepareTransforms();
    reserveSpectra();
    auto* const flag = state_->holeFlag.template reserveFor<int>(context, 1);
    // Along one axis there is one pass, and no spectrum to keep.
    if (std::exchange(state_->version, 0) == version && state_->frame == frame_ && order_.size() > 1) {
      runPasses(source_.data, static_cast<int>(order_.size()) - 1, passCount());
    } else {
      *flag = 0;
      runFirstPass(source_);
      const bool mayHaveHoles = !isInteger(source_.layout.type);
      if (mayHaveHoles && !state_->firstPassEnd) state_->firstPassEnd = context.makeEvent(false);
      if (mayHaveHoles) state_->firstPassEnd->record(stream_);
      // The device goes on while the host waits.
      if (!stream_.isHost() || *flag == 0) runPasses(nullptr, 1, passCount());
      if (mayHaveHoles) state_->firstPassEnd->makeWait(hostContext()->stream());
      state_->hasHoles = *flag != 0;
      if (state_->hasHoles) {
        fillHoles(stream_, source_, result_, frame_.axes, state_->holeLevels);
        runFirstPass(result_);
        runPasses(nullptr, 1, passCount());
      } else {
        state_->holeLevels.release();
      }
    }
    if (state_->hasHoles) restoreHoles(stream_, source_, result_);
    state_->version = version;
    state_->frame = frame_;
  }

  void correct(const Real* gains, const Correction<Real>& correction) {
    gains_ = gains;
    correction_ = correction;
    gainAtZero_ = 1;
    prepareTransforms();
    reserveSpectra();
    state_->holeFlag.template reserveFor<int>(stream_.context(), 1);
    state_->version = 0;
    runFirstPass(source_);
    runPasses(nullptr, 1, passCount());
  }

 private:
  /// The passes transform each axis but the last, filter along the last, and then invert the others.
  int passCount() const { return 2 * static_cast<int>(order_.size()) - 1; }
  int axisOf(int pass) const { return order_[std::min(pass, passCount() - 1 - pass)]; }
  LineStep stepOf(int pass) const {
    return 2 * pass + 1 < passCount()    ? LineStep::FORWARD
           : 2 * pass + 1 == passCount() ? LineStep::FILTER
                                         : LineStep::INVERSE;
  }
  auto& kept() const { return std::get<std::array<KeptLines<Real>, 5>>(state_->passes); }

  /// The number of low bins that pass the filter. In higher bins the gain is below the input's rounding error.
  std::int64_t passingBinsOf(const FrequencyAxis<Real>& axis) const {
    if (gain_.mode != FilterMode::LOW_PASS && gain_.mode != FilterMode::BAND_PASS) return axis.passingBins;
    const Real edge = gain_.mode == FilterMode::LOW_PASS ? gain_.perCutoffSquared : gain_.perHighCutoffSquared;
    const auto passes = [&](std::int64_t bin) {
      return gain_.lowPass(axis.squaredAt(bin) * edge) >= std::numeric_limits<Real>::epsilon() / 2;
    };
    const auto bins = std::views::iota(std::int64_t{1}, axis.period / 2 + 1);
    return 1 + std::ranges::distance(bins.begin(), std::ranges::partition_point(bins, passes));
  }

  /// In the spectrum, the axis that is filtered last has no padding.
  std::int64_t storedLength(int axis) const { return axis == order_.back() ? frame_.size[axis] : frame_.lengths[axis]; }
  /// The row length, rounded up to whole 32-byte memory sectors.
  std::int64_t pitch() const { return divideRoundingUp<std::int64_t>(storedLength(0), 8) * 8; }

  void prepareTransforms() {
    std::vector<std::pair<int, std::future<std::unique_ptr<LineTransform<Real>>>>> compiling;
    const std::int64_t plane = pitch() * storedLength(1) * frame_.parts;
    for (int pass = 0; pass < passCount(); ++pass) {
      const int axis = axisOf(pass);
      LineKind kind{stepOf(pass),           frame_.boundary == Boundary::REFLECT,      axis == 0,
                    axis == order_.front(), frame_.lengths[axis] != frame_.size[axis], frame_.axes[axis == 0 ? 1 : 0],
                    frame_.lengths[axis]};
      const bool filters = kind.step == LineStep::FILTER;
      kind.deconvolves = gains_ && (filters || kind.writesResult());
      const LineTask task{kind,
                          kind.readsSource() ? partTypeOf(source_.layout.type) : partTypeOf(result_.layout.type),
                          frame_.parts,
                          filters ? gain_.mode : FilterMode{},
                          filters ? gain_.profile : FilterProfile{},
                          (axis > 0 && plane > INT32_MAX) || plane * storedLength(2) / storedLength(axis) > INT32_MAX};
      if (kept()[pass].transform && kept()[pass].task == task) continue;
      kept()[pass] = {task, nullptr};
#ifdef INVENTOR_CUDA_HAS_CUDA
      if (!stream_.isHost())
        compiling.emplace_back(pass, std::async(std::launch::async, compileLines<Real>, stream_.device(), task));
#endif
    }
    for (auto& [pass, transform] : compiling) {
      kept()[pass].transform = transform.get();
      tally(&Counters::plans);
    }
    for (KeptLines<Real>& lines : kept() | std::views::take(passCount())) {
      if (!lines.transform) lines.transform = libraryLines<Real>(lines.task);
    }
  }

  void reserveSpectra() {
    Context& context = stream_.context();
    const std::int64_t count = order_.size() > 1 ? pitch() * storedLength(1) * storedLength(2) * frame_.parts : 0;
    spectrum_ = state_->spectrum.template reserveFor<Real>(context, count);
    // If the spectrum and the result have the same layout, the inverse passes work in the result.
    const bool suitsResult = frame_.parts == 1 && count == source_.layout.sampleCount();
    product_ = state_->product.template reserveFor<Real>(context, suitsResult ? 0 : count);
    if (suitsResult) product_ = static_cast<Real*>(result_.data);
    for (int axis = 0; axis < 3; ++axis) members_[axis] = frame_.axes[axis] ? 1 : frame_.size[axis];
    offsets_ =
        state_->offsets.template reserveFor<Real>(context, members_[0] * members_[1] * members_[2] * frame_.parts);
  }

  void runFirstPass(const ConstArrayView& source) {
    if (frame_.boundary == Boundary::ZERO) {
      // No offset is subtracted, because the zeros around the array count as samples too.
      stream_.context().zero(stream_.handle(), offsets_,
                             sizeof(Real) * members_[0] * members_[1] * members_[2] * frame_.parts);
    } else {
      estimateOffsets(stream_, source, frame_.axes, offsets_);
    }
    runPasses(source.data, 0, 1);
  }

  /// The lines along another axis that a pass takes, in groups of `width`, and in whole sectors if those are pairs.
  IndexSpan spanOf(int axis, int pass, std::int64_t width) const {
    const bool isTransformed = axis < axisOf(pass) && frame_.axes[axis];
    const std::int64_t unit = axis == 0 ? 8 : 1;
    const auto roundedUp = [&](std::int64_t count) { return divideRoundingUp(count, unit) * unit; };
    const std::int64_t length = isTransformed ? frame_.lengths[axis] : frame_.size[axis];
    const FrequencyAxis<Real>& bins = frequencies_[axis];
    const bool isPruned = isTransformed && stepOf(pass) != LineStep::FORWARD;
    const std::int64_t low = roundedUp(isPruned ? std::min(bins.passingBins, length) : length);
    const std::int64_t high =
        isPruned && bins.period == length ? (length - bins.passingBins + 1) / unit * unit : roundedUp(length);
    const std::int64_t gap = std::max<std::int64_t>(high - low, 0);
    const auto inGroups = [&](std::int64_t count) { return static_cast<unsigned>(divideRoundingUp(count, width)); };
    return {inGroups(roundedUp(length) - gap), inGroups(low), inGroups(gap)};
  }

  void runPasses(const void* source, int first, int end) {
    for (int index = first; index < end; ++index) {
      const int axis = axisOf(index);
      const int across = axis == 0 ? 1 : 0;
      const int other = 3 - axis - across;
      const auto stridesOf = [&](const Dimensions& strides, std::int64_t part) {
        return LineStrides{strides[axis], strides[across], strides[other], part};
      };
      const auto interleaved = [&](const Dimensions& size) {
        return Dimensions{frame_.parts, frame_.parts * size[0], frame_.parts * size[0] * size[1]};
      };
      Dimensions offsetStrides = interleaved(members_);
      for (const int filtered : order_) offsetStrides[filtered] = 0;
      Dimensions gainStrides{};
      for (std::int64_t stride = 1; const int filtered : order_)
        gainStrides[filtered] = std::exchange(stride, stride * frame_.size[filtered]);
      const LineStrides ofArray = stridesOf(interleaved(frame_.size), 1);
      const LineStrides ofSpectrum =
          stridesOf({1, pitch(), pitch() * storedLength(1)}, pitch() * storedLength(1) * storedLength(2));
      const auto lengthOf = [&](int beside) {
        return static_cast<unsigned>(beside < axis ? frame_.lengths[beside] : frame_.size[beside]);
      };
      const LineKind& kind = kept()[index].task.kind;
      const void* const stored = kind.step == LineStep::INVERSE ? product_ : spectrum_;
      kept()[index].transform->run(stream_, {.input = kind.readsSource() ? source : stored,
                                             .output = kind.writesResult() ? static_cast<Real*>(result_.data)
                                                       : kind.step == LineStep::FORWARD ? spectrum_
                                                                                        : product_,
                                             .from = kind.readsSource() ? ofArray : ofSpectrum,
                                             .to = kind.writesResult() ? ofArray : ofSpectrum,
                                             .samples = frame_.size[axis],
                                             .margin = (frame_.lengths[axis] - frame_.size[axis]) / 2,
                                             .boundary = frame_.boundary,
                                             .linesAcross = lengthOf(across),
                                             .linesOther = lengthOf(other),
                                             .pairs = spanOf(across, index, kind.isPaired ? 2 : 1),
                                             .others = spanOf(other, index, 1),
                                             .parts = static_cast<unsigned>(frame_.parts),
                                             .along = frequencies_[axis],
                                             .across = frequencies_[across],
                                             .other = frequencies_[other],
                                             .gain = gain_,
                                             .offsets = offsets_,
                                             .offsetStrides = stridesOf(offsetStrides, 1),
                                             .gainAtZero = gainAtZero_,
                                             .hasHoles = static_cast<int*>(state_->holeFlag.data()),
                                             .gains = gains_,
                                             .gainStrides = stridesOf(gainStrides, 0),
                                             .correction = correction_});
    }
  }

  Stream stream_;
  FftFilter::State* state_;
  ConstArrayView source_;
  ArrayView result_;
  FilterFrame frame_;
  std::vector<int> order_;  ///< The axes that are filtered.
  std::array<FrequencyAxis<Real>, 3> frequencies_{};
  RadialGain<Real> gain_{};
  Real gainAtZero_ = 0;
  Dimensions members_{};  ///< Along each axis, the number of sub-arrays that are transformed separately.
  Real* spectrum_ = nullptr;
  Real* product_ = nullptr;
  Real* offsets_ = nullptr;
  const Real* gains_ = nullptr;
  Correction<Real> correction_{};
};

}  // namespace

FftFilter::FftFilter() : state_(std::make_unique<State>()) {}

FftFilter::~FftFilter() = default;

bool FftFilter::hadHoles() const { return state_->hasHoles; }

std::size_t FftFilter::workBytes(const Layout& result, const FftAxes& axes, Boundary boundary,
                                 const FilterResponse& response) {
  const bool isPadded = boundary == Boundary::NEAREST || boundary == Boundary::ZERO;
  Dimensions size = result.dimensions;
  for (int axis = 0; axis < 3 && isPadded; ++axis) {
    if (axes[axis] && size[axis] > 1)
      size[axis] = paddedLength(size[axis], reachOf(response, response.spacing[axis], 1e-7));
  }
  size[0] = divideRoundingUp<std::int64_t>(size[0], 8) * 8;
  return (size == result.dimensions && partsPerSample(result) == 1 ? 1 : 2) * result.sized(size).byteCount();
}

void FftFilter::run(Stream stream, const ConstArrayView& source, std::uint64_t sourceVersion, const ArrayView& result,
                    const FftAxes& axes, Boundary boundary, const FilterResponse& response) {
  if (source.layout.sampleCount() == 0) return;
  if (const Packing packing(source.layout, axes); packing.transformsNothing())
    return packing.pack(stream, source, result.data, result.layout.type,
                        {.scale = radialGainOf<double>(response, 1).at(0)});
  visitPrecision(result.layout.type, [&](auto tag) {
    FilterRun<typename decltype(tag)::Type>(stream, *state_, source, result, axes, boundary, response)
        .run(sourceVersion);
  });
}

template <class Real>
void FftFilter::correct(Stream stream, const ConstArrayView& source, const ArrayView& result, const FftAxes& axes,
                        const Real* gains, const Correction<Real>& correction) {
  // HIGH_PASS is chosen only so that no bins are skipped.
  FilterRun<Real>(stream, *state_, source, result, axes, Boundary::REFLECT, {.mode = FilterMode::HIGH_PASS})
      .correct(gains, correction);
}

template void FftFilter::correct(Stream, const ConstArrayView&, const ArrayView&, const FftAxes&, const float*,
                                 const Correction<float>&);
template void FftFilter::correct(Stream, const ConstArrayView&, const ArrayView&, const FftAxes&, const double*,
                                 const Correction<double>&);

}  // namespace inventor_cuda::algorithms
