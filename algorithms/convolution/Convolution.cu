#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "algorithms/convert/Convert.h"
#include "algorithms/convolution/Convolution.h"
#include "algorithms/convolution/Tiles.h"
#include "algorithms/core/Elements.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/fft/SpectralFilter.h"
#include "algorithms/reduce/Reduce.h"

namespace inventor_cuda::algorithms {
namespace {

template <class Real>
struct Reverse {
  PORTABLE void operator()(std::int64_t index) const { weights[index] = kernel.as<Real>(count - 1 - index); }

  ElementReader kernel;
  Real* weights;
  std::int64_t count;
};

/// Puts the kernel's middle at index 0 of a periodic array.
template <class T>
struct WrapKernel {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    const Dimensions from{(x + size[0] / 2) % frame[0], (y + size[1] / 2) % frame[1], (z + size[2] / 2) % frame[2]};
    const bool isInside = from[0] < size[0] && from[1] < size[1] && from[2] < size[2];
    const double weight = isInside ? kernel.as<double>((from[2] * size[1] + from[1]) * size[0] + from[0]) : 0;
    wrapped[(z * frame[1] + y) * frame[0] + x] = convert<T>(weight * scale);
  }

  ElementReader kernel;
  Dimensions size;
  Dimensions frame;
  double scale;
  T* wrapped;
};

Dimensions tapsBefore(const Dimensions& size) { return {(size[0] - 1) / 2, (size[1] - 1) / 2, (size[2] - 1) / 2}; }

/// The data that decides whether an FFT suits the source. It is one struct so that one download fetches it.
struct Survey {
  static constexpr int mostSamples = 1024;

  Statistics summary;
  std::array<float, mostSamples> samples;
};

struct TakeSamples {
  PORTABLE void operator()(std::int64_t index) const {
    survey->samples[index] = source.shown<float>(index * step % count);
  }

  ElementReader source;
  std::int64_t count;
  std::int64_t step;
  Survey* survey;
};

/// The binary exponent of the bulk of the samples, if larger ones lie far above it with nothing in between. A tail
/// that fades to nothing has no such gap.
std::optional<int> exponentBelowOutliers(const Survey& survey, double largest) {
  constexpr int bias = 127;
  std::array<int, 256> counts{};
  for (const float sample : survey.samples) ++counts[std::bit_cast<std::uint32_t>(sample) >> 23 & 255];
  // Zeros say nothing about the scale. If all samples are zero, the scale is taken as 1.
  const int others = Survey::mostSamples - std::exchange(counts[0], 0);
  if (others == 0) ++counts[bias];
  ++counts[std::bit_cast<std::uint32_t>(static_cast<float>(largest)) >> 23 & 255];

  for (int exponent = 0, below = 0, seen = 0; exponent < std::ssize(counts); ++exponent) {
    if (counts[exponent] == 0) continue;
    if (10 * seen > others && exponent - below > 8) return below - bias;
    seen += counts[below = exponent];
  }
  return std::nullopt;
}

TransformNeed transformNeedOf(Stream stream, const Convolution& task, ConvolutionWorkspace& workspace) {
  if (task.need) return *task.need;
  if (sizeOf(task.source.layout.type) <= 2) return TransformNeed::ANY;
  if (workspace.needVersion != task.sourceVersion) workspace.need = findTransformNeed(stream, task.source, workspace);
  workspace.needVersion = task.sourceVersion;
  return workspace.need;
}

bool survivesTransforms(Stream stream, const Convolution& task, ConvolutionWorkspace& workspace) {
  const TransformNeed need = transformNeedOf(stream, task, workspace);
  return need == TransformNeed::ANY ||
         (need == TransformNeed::DOUBLE && realTypeFor(task.source.layout.type) == ElementType::DOUBLE);
}

bool isWorthAnFft(const Convolution& task, double cost) {
  return !task.isSeparable && static_cast<double>(task.kernel.layout.sampleCount()) > cost;
}

/// Returns nothing if the direct method is better.
std::optional<SpectralFrame> frameFor(Stream stream, const Convolution& task, ConvolutionWorkspace& workspace) {
  const Dimensions& size = task.kernel.layout.dimensions;
  SpectralFrame frame{{}, task.source.layout.dimensions, tapsBefore(size), task.boundary};
  double cost = tapsWorthAnFft;
  for (int axis = 0; axis < 3; ++axis) {
    frame.axes[axis] = size[axis] > 1;
    if (frame.axes[axis]) frame.size[axis] = quickFftLength(frame.size[axis] + size[axis] - 1);
    cost *= static_cast<double>(frame.size[axis]) / static_cast<double>(task.source.layout.dimensions[axis]);
  }
  const bool isBetter = isWorthAnFft(task, cost) && hasFft(stream.device());
  return isBetter && survivesTransforms(stream, task, workspace) ? std::optional(frame) : std::nullopt;
}

const void* kernelSpectrumFor(Stream stream, const Convolution& task, const SpectralFrame& frame, FftShape shape,
                              ConvolutionWorkspace& workspace) {
  shape.batch = 1;
  if (workspace.kernelVersion == task.kernelVersion && workspace.kernelShape == shape)
    return workspace.kernelSpectrum.data();
  Context& context = stream.context();
  Layout layout{task.source.layout.asFloating().type, frame.size};
  for (int axis = 0; axis < 3; ++axis) layout.dimensions[axis] = frame.axes[axis] ? frame.size[axis] : 1;
  void* const wrapped = workspace.scratch.reserve(context, layout.byteCount());
  visitFloatingType(layout.type, [&](auto tag) {
    using T = typename decltype(tag)::Type;
    forEach(stream, layout.dimensions,
            WrapKernel<T>{ElementReader(task.kernel), task.kernel.layout.dimensions, layout.dimensions,
                          1 / static_cast<double>(shape.transformSize()), static_cast<T*>(wrapped)});
  });
  void* const spectrum = workspace.kernelSpectrum.reserve(context, shape.spectrumBytes());
  void* const work = workspace.kernelWork.reserve(context, workspace.kernelPlanner.prepare(context, shape));
  workspace.kernelPlanner.execute(stream, wrapped, spectrum, work);
  workspace.kernelVersion = task.kernelVersion;
  workspace.kernelShape = shape;
  return spectrum;
}

template <class Real>
void convolveAs(Stream stream, const Convolution& task, const ArrayView& result, ConvolutionWorkspace& workspace) {
  if (const std::optional<SpectralFrame> frame = frameFor(stream, task, workspace)) {
    const FftShape shape = forwardShapeOf(*frame, result.layout);
    const auto multiply = [&](const void* spectrum, void* product) {
      multiplySpectra(stream, shape, spectrum, kernelSpectrumFor(stream, task, *frame, shape, workspace), product);
    };

    return filterSpectrum(stream, task.source, task.sourceVersion, result, *frame, multiply, workspace.spectral);
  }

  const Dimensions& size = task.kernel.layout.dimensions;
  const std::int64_t count = task.kernel.layout.sampleCount();
  Real* const weights = workspace.weights.reserveFor<Real>(stream.context(), count);
  forEachIndex(stream, count, Reverse<Real>{ElementReader(task.kernel), weights, count});
  if (!task.isSeparable)
    return correlate(stream, task.source, result, {weights, size, tapsBefore(size)}, task.boundary, workspace.scratch);
  std::array<Taps, 3> lines;
  for (int axis = 0; axis < 3; ++axis) {
    if (task.source.layout.dimensions[axis] == 1) continue;
    lines[axis].weights = weights;
    lines[axis].size[axis] = count;
    lines[axis].before = tapsBefore(lines[axis].size);
  }
  correlateAxes(stream, task.source, result, lines, task.boundary, workspace.scratch);
}

void convolveInDouble(Stream stream, Convolution task, const ArrayView& result, ConvolutionWorkspace& workspace) {
  const Layout layout =
      result.layout.as(isComplex(result.layout.type) ? ElementType::COMPLEX_DOUBLE : ElementType::DOUBLE);
  const ArrayView source{workspace.wideSource.reserve(stream.context(), layout.byteCount()), layout};
  const ArrayView wide{workspace.wideResult.reserve(stream.context(), layout.byteCount()), layout};
  convertToFloating(stream, task.source, source);
  task.source = source;
  if (!workspace.wide) workspace.wide = std::make_unique<ConvolutionWorkspace>();
  convolveAs<double>(stream, task, wide, *workspace.wide);
  convertToFloating(stream, wide, result);
}

}  // namespace

/// A transform spreads one NaN over its whole result, and likewise the rounding error of its largest sample.
TransformNeed findTransformNeed(Stream stream, const ConstArrayView& source, ConvolutionWorkspace& workspace) {
  const std::int64_t count = source.layout.elementCount();
  auto* const onDevice = workspace.survey.reserveFor<Survey>(stream.context(), 1);
  summarizeFinite(stream, {source.data, {source.layout.type, {count, 1, 1}}}, &onDevice->summary,
                  workspace.surveyScratch);
  // An odd step keeps the samples from falling into only a few columns.
  forEachIndex(stream, Survey::mostSamples,
               TakeSamples{ElementReader(source), count, (count / Survey::mostSamples + 1) | 1, onDevice});
  Survey survey{};
  stream.download(&survey, onDevice, sizeof(survey));

  const double largest = std::max(-survey.summary.min, survey.summary.max);
  constexpr double leastNoDataMark = 1e15;
  if (survey.summary.nanCount > 0 || largest >= leastNoDataMark) return TransformNeed::NONE_WILL_DO;
  const std::optional<int> bulk = exponentBelowOutliers(survey, largest);
  // The two limits leave the bulk of the samples about 11 significant bits, in double and in float.
  const double ratio = bulk ? std::ldexp(largest, -*bulk - 1) : 1;
  if (ratio > 0x1p42 && largest > 1e9) return TransformNeed::NONE_WILL_DO;
  return ratio > 0x1p12 ? TransformNeed::DOUBLE : TransformNeed::ANY;
}

std::size_t convolutionWorkBytes(const Layout& result, const Dimensions& kernel, bool isSeparable) {
  if (isSeparable || static_cast<double>(kernel[0] * kernel[1] * kernel[2]) <= tapsWorthAnFft)
    return result.byteCount();
  // Six arrays of the padded size: the padded source, two spectra, the kernel's spectrum and the FFTs' work areas.
  std::size_t bytes = 6 * result.sampleBytes();
  for (int axis = 0; axis < 3; ++axis) bytes *= result.dimensions[axis] + kernel[axis] - 1;
  return bytes;
}

void convolve(Stream stream, const Convolution& task, const ArrayView& result, ConvolutionWorkspace& workspace) {
  if (task.source.layout.sampleCount() == 0) return;
  // Most cards are slow with doubles, so smaller kernels are left to the direct method.
  if (!isDoublePrecision(result.layout.type) && isWorthAnFft(task, 8 * tapsWorthAnFft) && hasFft(stream.device()) &&
      transformNeedOf(stream, task, workspace) == TransformNeed::DOUBLE)
    return convolveInDouble(stream, task, result, workspace);
#ifdef __CUDACC__
  const int side = isWorthAnFft(task, tapsWorthAnFft) ? tileSideFor(stream.device(), task) : 0;
  if (side > 0 && survivesTransforms(stream, task, workspace))
    return convolveInTiles(stream, task, side, result, workspace);
#endif
  (isDoublePrecision(result.layout.type) ? convolveAs<double> : convolveAs<float>)(stream, task, result, workspace);
}

}  // namespace inventor_cuda::algorithms
