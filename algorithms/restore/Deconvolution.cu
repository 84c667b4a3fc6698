#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>
#include <vector>

#include "algorithms/core/Elements.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/restore/Deconvolution.h"
#include "interop/Error.h"

/// The adjoint of a blur is the same blur of the array in reverse order, so one spectrum of the PSF serves both.
namespace inventor_cuda::algorithms {
namespace {

template <class Real>
struct TakeObserved {
  PORTABLE void operator()(std::int64_t index) const {
    const auto value = source.as<Real>(index);
    const bool isFinite = std::isfinite(value);
    observed[index] = isFinite ? greaterOf<Real>(0, value) : Real(NAN);
    estimate[index] = earlier ? earlier[index] : isFinite ? greaterOf<Real>(0, value) : 0;
  }

  ElementReader source;
  const Real* earlier;
  Real* observed;
  Real* estimate;
};

/// The steps that start each hole as the weighted mean of the samples that it blurs into, and finally set it to NaN.
template <class Real>
struct TreatHoles {
  enum Part { REVERSE_SAMPLES, TAKE_SUMS, REVERSE_WEIGHTS, DIVIDE, MARK };

  PORTABLE void operator()(std::int64_t index) const {
    const bool isHole = std::isnan(observed[index]);
    if (part == REVERSE_SAMPLES || part == REVERSE_WEIGHTS) {
      reversed[last - index] = isHole ? 0 : part == REVERSE_WEIGHTS ? 1 : observed[index];
    } else if (isHole && part == MARK) {
      estimate[index] = NAN;
    } else if (isHole) {
      const Real sum = greaterOf<Real>(0, blurred[last - index]);
      estimate[index] = part == TAKE_SUMS ? sum : sum > Real(1e-4) ? estimate[index] / sum : 0;
    }
  }

  Part part;
  const Real* observed;
  const Real* blurred;
  Real* reversed;
  Real* estimate;
  std::int64_t last;
};

template <class Real>
struct CorrectInReverse {
  PORTABLE void operator()(std::int64_t index) const {
    if (correction.isRatio) {
      result[last - index] = correction.of(blurred[index], index);
    } else {
      result[index] = correction.of(blurred[last - index], index);
    }
  }

  Correction<Real> correction;
  const Real* blurred;
  Real* result;
  std::int64_t last;
};

/// Takes symmetric weights along one axis to their gains in a cosine transform.
template <class Real>
struct SumCosines {
  PORTABLE void operator()(std::int64_t inner, std::int64_t bin, std::int64_t outer) const {
    const Real* const middle = weights + (outer * taps + taps / 2) * stride + inner;
    Real sum = 0;
    // The outer, smaller taps are added first, for accuracy.
    for (std::int64_t tap = taps / 2, turn = tap * bin % (2 * bins); tap > 0; --tap) {
      sum += middle[tap * stride] * cosines[turn];
      turn += turn < bin ? 2 * bins - bin : -bin;
    }
    gains[(outer * bins + bin) * stride + inner] = 2 * sum + *middle;
  }

  const Real* weights;
  const Real* cosines;
  Real* gains;
  std::int64_t taps;
  std::int64_t bins;
  std::int64_t stride;
};

/// Calls `visit(place, index)` for the samples of an array of this size, in order.
template <class Visit>
void forEachTap(const Dimensions& size, const Visit& visit) {
  for (std::int64_t z = 0, index = 0; z < size[2]; ++z) {
    for (std::int64_t y = 0; y < size[1]; ++y) {
      for (std::int64_t x = 0; x < size[0]; ++x) visit(Dimensions{x, y, z}, index++);
    }
  }
}

template <class Real>
class RichardsonLucy {
 public:
  RichardsonLucy(Stream stream, const Deconvolution& task, const ArrayView& result, DeconvolutionWorkspace& workspace)
      : stream_(stream),
        task_(&task),
        work_(&workspace),
        layout_(result.layout),
        count_(layout_.elementCount()),
        result_(static_cast<Real*>(result.data)),
        observed_(workspace.observed.reserveFor<Real>(stream.context(), count_)),
        ratios_(workspace.ratios.reserveFor<Real>(stream.context(), count_)) {}

  void run(const Statistics& finite) {
    const bool hasHoles = finite.nanCount > 0;
    if (task_->psf.data) preparePsf();
    forEachIndex(stream_, count_,
                 TakeObserved<Real>{ElementReader(task_->observed), static_cast<const Real*>(task_->estimate),
                                    observed_, result_});
    const Dimensions& taps = work_->psfSize;
    const bool mayTransform = task_->psf.data && static_cast<double>(taps[0] * taps[1] * taps[2]) > tapsWorthAnFft;
    if (mayTransform && sizeOf(task_->observed.layout.type) > 2)
      need_ = findTransformNeed(stream_, {result_, layout_}, work_->convolution);
    const double rounding = need_ == TransformNeed::ANY ? std::numeric_limits<Real>::epsilon() : 0x1p-52;
    const bool transforms = mayTransform && need_ != TransformNeed::NONE_WILL_DO;
    noise_ = transforms && finite.max > 0 ? static_cast<Real>(4 * rounding * finite.max) : 0;

    if (hasHoles && !task_->estimate) startHoles();
    const bool isExactEnough = need_ == TransformNeed::ANY || sizeof(Real) == sizeof(double);
    const bool takesCosines = transforms && isExactEnough && work_->isSymmetric && hasFft(stream_.device());
    takesCosines ? stepInTransforms() : stepByBlurs();
    if (hasHoles && task_->isLast) treatHoles(TreatHoles<Real>::MARK);
  }

 private:
  /// Makes the PSF's sides odd and its sum 1. Along an axis where the array has length 1, the taps are added into one.
  void preparePsf() {
    const Dimensions& given = task_->psf.layout.dimensions;
    Dimensions size{};
    for (int axis = 0; axis < 3; ++axis) size[axis] = layout_.dimensions[axis] > 1 ? given[axis] | 1 : 1;
    if (work_->psfVersion == task_->psfVersion && work_->psfSize == size) return;
    work_->psfVersion = 0;
    work_->gainsSize = {};

    std::vector<std::byte> bytes(task_->psf.layout.byteCount());
    stream_.download(bytes.data(), task_->psf.data, bytes.size());
    const ElementReader reader({bytes.data(), task_->psf.layout});
    double sum = 0;
    for (std::int64_t index = 0; index < task_->psf.layout.sampleCount(); ++index) {
      const auto weight = reader.as<double>(index);
      if (!std::isfinite(weight)) throw Error("the PSF has a weight that is NaN or infinite");
      sum += std::max(weight, 0.0);
    }
    if (sum == 0) throw Error("the PSF has no weight above 0");
    const Dimensions strides{size[0] > 1 ? 1 : 0, size[1] > 1 ? size[0] : 0, size[2] > 1 ? size[0] * size[1] : 0};
    std::vector<Real> weights(size[0] * size[1] * size[2]);
    forEachTap(given, [&](const Dimensions& place, std::int64_t index) {
      weights[place[0] * strides[0] + place[1] * strides[1] + place[2] * strides[2]] +=
          static_cast<Real>(std::max(reader.as<double>(index), 0.0) / sum);
    });

    const Real greatest = std::ranges::max(weights);
    std::array<double, 3> moments{};
    double peak = 0;
    forEachTap(size, [&](const Dimensions& place, std::int64_t index) {
      const double weight = std::max<double>(weights[index] - greatest / 2, 0);
      peak += weight;
      for (int axis = 0; axis < 3; ++axis)
        moments[axis] += weight * static_cast<double>(2 * place[axis] + 1 - size[axis]) / 2;
    });
    for (int axis = 0; axis < 3; ++axis)
      work_->peakOffset[axis] = static_cast<std::int64_t>(moments[axis] / peak * 1.01);

    double asymmetry = 0;
    forEachTap(size, [&](const Dimensions& place, std::int64_t index) {
      for (int axis = 0; axis < 3; ++axis)
        asymmetry += std::abs(weights[index] - weights[index + (size[axis] - 1 - 2 * place[axis]) * strides[axis]]);
    });
    work_->isSymmetric = asymmetry <= 8 * std::numeric_limits<Real>::epsilon();
    upload(work_->psf, weights);
    work_->psfSize = size;
    work_->psfVersion = task_->psfVersion;
  }

  Real* upload(Buffer& memory, const std::vector<Real>& numbers) const {
    auto* const onDevice = memory.reserveFor<Real>(stream_.context(), std::ssize(numbers));
    stream_.upload(onDevice, numbers.data(), numbers.size() * sizeof(Real));
    return onDevice;
  }

  void blur(const Real* source) {
    blurred_ = work_->blurred.reserveFor<Real>(stream_.context(), count_);
    if (!task_->psf.data) {
      return gaussian(stream_, {source, layout_}, {blurred_, layout_}, task_->sigma, Boundary::REFLECT, work_->gaussian,
                      task_->inOnePass);
    }
    convolve(stream_,
             {.source = {source, layout_},
              .kernel = {work_->psf.data(), {layout_.type, work_->psfSize}},
              .sourceVersion = ++work_->blurs,
              .kernelVersion = task_->psfVersion,
              .need = need_},
             {blurred_, layout_}, work_->convolution);
  }

  void treatHoles(typename TreatHoles<Real>::Part part) const {
    forEachIndex(stream_, count_, TreatHoles<Real>{part, observed_, blurred_, ratios_, result_, count_ - 1});
  }

  void startHoles() {
    using Parts = TreatHoles<Real>;
    for (const bool areWeights : {false, true}) {
      treatHoles(areWeights ? Parts::REVERSE_WEIGHTS : Parts::REVERSE_SAMPLES);
      blur(ratios_);
      treatHoles(areWeights ? Parts::DIVIDE : Parts::TAKE_SUMS);
    }
  }

  /// Calls `step(estimate, next)`, where `next` first holds the ratios.
  template <class Step>
  void forEachStep(const Step& step) {
    Real* estimate = result_;
    Real* next = ratios_;
    for (int done = 0; done < task_->steps; ++done, std::swap(estimate, next)) {
      if (done > 0) checkForStop(stream_);
      step(estimate, next);
    }
    if (estimate != result_) stream_.copy(result_, estimate, layout_.byteCount());
  }

  void stepByBlurs() {
    forEachStep([&](const Real* estimate, Real* next) {
      blur(estimate);
      forEachIndex(stream_, count_, CorrectInReverse<Real>{{observed_, true, noise_}, blurred_, next, count_ - 1});
      blur(next);
      forEachIndex(stream_, count_, CorrectInReverse<Real>{{estimate, false, 0}, blurred_, next, count_ - 1});
    });
  }

  /// A symmetric blur with mirrored edges is a product in the cosine transform, which needs no padding.
  void stepInTransforms() {
    const FftAxes axes{work_->psfSize[0] > 1, work_->psfSize[1] > 1, work_->psfSize[2] > 1};
    const Real* const gains = findGains();
    forEachStep([&](const Real* estimate, Real* next) {
      work_->cosines.correct<Real>(stream_, {estimate, layout_}, {next, layout_}, axes, gains,
                                   {observed_, true, noise_});
      work_->cosines.correct<Real>(stream_, {next, layout_}, {next, layout_}, axes, gains, {estimate, false, 0});
    });
  }

  const Real* findGains() {
    if (work_->gainsSize == layout_.dimensions) return static_cast<const Real*>(work_->gains.data());
    work_->gainsSize = {};
    Dimensions size = work_->psfSize;
    const Real* weights = static_cast<const Real*>(work_->psf.data());
    Buffer cosineMemory;
    for (std::int64_t axis = 0, stride = 1; axis < 3; stride *= size[axis++]) {
      if (size[axis] == 1) continue;
      const std::int64_t bins = layout_.dimensions[axis];
      const std::int64_t taps = std::exchange(size[axis], bins);
      const std::int64_t count = size[0] * size[1] * size[2];
      std::vector<Real> cosines(2 * bins);
      for (std::int64_t turn = 0; turn < 2 * bins; ++turn)
        cosines[turn] = std::cos(std::numbers::pi * static_cast<double>(turn) / static_cast<double>(bins));
      Buffer next;
      auto* const gains = next.reserveFor<Real>(stream_.context(), count);
      forEach(stream_, {stride, bins, count / stride / bins},
              SumCosines<Real>{weights, upload(cosineMemory, cosines), gains, taps, bins, stride},
              usualInstructions + 16 * static_cast<double>(taps));
      work_->gains = std::move(next);
      weights = gains;
    }
    work_->gainsSize = layout_.dimensions;
    return weights;
  }

  Stream stream_;
  const Deconvolution* task_;
  DeconvolutionWorkspace* work_;
  Layout layout_;
  std::int64_t count_;
  Real* result_;
  Real* observed_;
  Real* ratios_;
  Real* blurred_ = nullptr;
  TransformNeed need_ = TransformNeed::ANY;
  Real noise_ = 0;
};

}  // namespace

double deconvolve(Stream stream, const Deconvolution& task, const ArrayView& result,
                  DeconvolutionWorkspace& workspace) {
  if (result.layout.sampleCount() == 0) return 0;
  const Statistics finite = workspace.summary.of(stream, task.observed, task.observedVersion);
  visitPrecision(result.layout.type, [&](auto tag) {
    RichardsonLucy<typename decltype(tag)::Type>(stream, task, result, workspace).run(finite);
  });
  return finite.min;
}

}  // namespace inventor_cuda::algorithms
