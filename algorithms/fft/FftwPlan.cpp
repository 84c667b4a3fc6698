#include "algorithms/fft/FftPlan.h"
#include "interop/Error.h"

#ifdef INVENTOR_CUDA_HAS_FFTW

#include <Sonames.h>
#include <fftw3.h>
#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <type_traits>
#include <vector>

#include "algorithms/core/Complex.h"
#include "interop/HostContext.h"
#include "interop/LateLibrary.h"
#include "interop/Watch.h"

// FFTW transforms lines, and we bring them to it a cache-sized block at a time. Its own multi-dimensional
// plans are as quick only after seconds of measuring, and measured plans differ from run to run.
namespace inventor_cuda::algorithms {
namespace {

constexpr LateLibrary fftwDouble{sonames::fftw, "FFTs on the CPU"};
constexpr LateLibrary fftwFloat{sonames::fftwFloat, "FFTs on the CPU"};

/// Each precision is a library, with the same functions under its own prefix.
#define FFTW(name)                              \
  [] {                                          \
    if constexpr (std::is_same_v<Real, double>) \
      return LATE(fftwDouble, fftw_##name);     \
    else                                        \
      return LATE(fftwFloat, fftwf_##name);     \
  }()

/// Only FFTW's execute functions are thread-safe.
constinit std::mutex plannerMutex;

/// Transforms along the middle axis of [outer][length][inner]. The real kinds need `inner` to be 1.
template <class Real>
class AxisPass {
 public:
  AxisPass(FftKind kind, std::int64_t outer, std::int64_t length, std::int64_t inner)
      : kind_(kind),
        length_(length),
        inner_(inner),
        // The padding keeps lines whose length is a power of two out of each other's cache sets.
        linePitch_(divideRoundingUp<std::int64_t>(length, 8) * 8 + 8),
        groups_(inner == 1 ? 1 : outer),
        linesPerGroup_(inner == 1 ? outer : inner),
        blockLines_(std::clamp<std::int64_t>(blockBytes / (linePitch_ * valueBytes), 1,
                                             std::min<std::int64_t>(linesPerGroup_, 16))),
        blocksPerGroup_(divideRoundingUp(linesPerGroup_, blockLines_)),
        threads_(static_cast<int>(std::min<std::int64_t>(omp_get_max_threads(), groups_ * blocksPerGroup_))),
        plan_(plan()) {}

  AxisPass(const AxisPass&) = delete;
  AxisPass& operator=(const AxisPass&) = delete;

  ~AxisPass() {
    const std::scoped_lock lock(plannerMutex);
    FFTW(destroy_plan)(plan_);
  }

  std::size_t workBytes() const { return static_cast<std::size_t>(blockValues() * valueBytes * 2 * threads_); }

  void execute(const void* input, void* output, void* work) const {
    constexpr std::int64_t fewestValuesWorthThreads = 1 << 13;
    const StopCheck isStopped;
#pragma omp parallel num_threads(threads_) if (groups_ * linesPerGroup_ * length_ > fewestValuesWorthThreads)
    {
      Value* const in = static_cast<Value*>(work) + blockValues() * 2 * omp_get_thread_num();
      Value* const out = in + blockValues();
      // A last, partial block transforms its unused lines too.
      if (linesPerGroup_ % blockLines_ != 0) std::fill_n(in, blockValues(), Value{});
#pragma omp for schedule(static)
      for (std::int64_t block = 0; block < groups_ * blocksPerGroup_; ++block) {
        if (isStopped()) continue;
        const std::int64_t firstLine = block % blocksPerGroup_ * blockLines_;
        const std::int64_t lines = std::min(blockLines_, linesPerGroup_ - firstLine);
        if (inner_ == 1) {
          transformRows(input, output, firstLine, lines, in, out);
        } else {
          const std::int64_t offset = block / blocksPerGroup_ * length_ * inner_ + firstLine;
          transformColumns(static_cast<const Value*>(input) + offset, static_cast<Value*>(output) + offset, lines, in,
                           out);
        }
      }
    }
  }

 private:
  using Plan = std::conditional_t<std::is_same_v<Real, double>, fftw_plan, fftwf_plan>;
  using Value = Complex<Real>;
  using Pair = std::conditional_t<std::is_same_v<Real, double>, fftw_complex, fftwf_complex>;
  static constexpr std::int64_t valueBytes = sizeof(Value);
  static constexpr std::int64_t blockBytes = 1 << 18;

  std::int64_t blockValues() const { return blockLines_ * linePitch_; }

  Plan plan() const {
    // FFTW_ESTIMATE looks only at the alignment of these buffers.
    Buffer blocks;
    auto* const in = reinterpret_cast<Pair*>(blocks.reserveFor<Value>(*hostContext(), 2 * blockValues()));
    Pair* const out = in + blockValues();
    const fftw_iodim64 line{length_, 1, 1};
    const fftw_iodim64 lines{blockLines_, linePitch_ * (kind_ == FftKind::FROM_REAL ? 2 : 1),
                             linePitch_ * (kind_ == FftKind::TO_REAL ? 2 : 1)};
    const int sign = kind_ == FftKind::FORWARD ? FFTW_FORWARD : FFTW_BACKWARD;
    const std::scoped_lock lock(plannerMutex);
    const Plan made =
        kind_ == FftKind::FROM_REAL
            ? FFTW(plan_guru64_dft_r2c)(1, &line, 1, &lines, reinterpret_cast<Real*>(in), out, FFTW_ESTIMATE)
        : kind_ == FftKind::TO_REAL
            ? FFTW(plan_guru64_dft_c2r)(1, &line, 1, &lines, in, reinterpret_cast<Real*>(out), FFTW_ESTIMATE)
            : FFTW(plan_guru64_dft)(1, &line, 1, &lines, in, out, sign, FFTW_ESTIMATE);
    if (!made) throw Error(fmt::format("FFTW cannot plan an FFT of length {}", length_));
    return made;
  }

  void transformBlock(Value* in, Value* out) const {
    if (kind_ == FftKind::FROM_REAL) {
      FFTW(execute_dft_r2c)(plan_, reinterpret_cast<Real*>(in), reinterpret_cast<Pair*>(out));
    } else if (kind_ == FftKind::TO_REAL) {
      FFTW(execute_dft_c2r)(plan_, reinterpret_cast<Pair*>(in), reinterpret_cast<Real*>(out));
    } else {
      FFTW(execute_dft)(plan_, reinterpret_cast<Pair*>(in), reinterpret_cast<Pair*>(out));
    }
  }

  /// The bytes of a row on the side of the transform that is real if the kind is `realKind`.
  std::int64_t rowBytes(FftKind realKind) const {
    if (kind_ == realKind) return length_ * valueBytes / 2;
    return (kind_ == FftKind::FORWARD || kind_ == FftKind::INVERSE ? length_ : length_ / 2 + 1) * valueBytes;
  }

  void transformRows(const void* input, void* output, std::int64_t first, std::int64_t rows, Value* in,
                     Value* out) const {
    const std::int64_t inputBytes = rowBytes(FftKind::FROM_REAL);
    const std::int64_t outputBytes = rowBytes(FftKind::TO_REAL);
    for (std::int64_t row = 0; row < rows; ++row) {
      std::memcpy(in + row * linePitch_, static_cast<const std::byte*>(input) + (first + row) * inputBytes, inputBytes);
    }
    transformBlock(in, out);
    for (std::int64_t row = 0; row < rows; ++row) {
      std::memcpy(static_cast<std::byte*>(output) + (first + row) * outputBytes, out + row * linePitch_, outputBytes);
    }
  }

  void transformColumns(const Value* input, Value* output, std::int64_t columns, Value* in, Value* out) const {
    for (std::int64_t k = 0; k < length_; ++k) {
      for (std::int64_t column = 0; column < columns; ++column)
        in[column * linePitch_ + k] = input[k * inner_ + column];
    }
    transformBlock(in, out);
    for (std::int64_t k = 0; k < length_; ++k) {
      for (std::int64_t column = 0; column < columns; ++column)
        output[k * inner_ + column] = out[column * linePitch_ + k];
    }
  }

  FftKind kind_;
  std::int64_t length_;
  std::int64_t inner_;
  std::int64_t linePitch_;
  std::int64_t groups_;  ///< Runs of lines that are neighbours in memory.
  std::int64_t linesPerGroup_;
  std::int64_t blockLines_;
  std::int64_t blocksPerGroup_;
  int threads_;
  Plan plan_;
};

template <class Real>
class FftwPlan final : public FftPlan {
 public:
  explicit FftwPlan(const FftShape& shape) : endsReal_(shape.kind == FftKind::TO_REAL) {
    const bool isInverse = endsReal_ || shape.kind == FftKind::INVERSE;
    std::int64_t outer = shape.transformSize() * shape.batch;
    std::int64_t inner = 1;
    for (int axis = 0; axis < shape.rank; ++axis) {
      const FftKind complexKind = isInverse ? FftKind::INVERSE : FftKind::FORWARD;
      outer /= shape.lengths[axis];
      passes_.push_back(
          std::make_unique<AxisPass<Real>>(axis == 0 ? shape.kind : complexKind, outer, shape.lengths[axis], inner));
      inner *= axis == 0 ? shape.spectrumWidth() : shape.lengths[axis];
    }
    if (endsReal_) std::ranges::reverse(passes_);
  }

  std::size_t workBytes() const override {
    std::size_t bytes = 0;
    for (const auto& pass : passes_) bytes = std::max(bytes, pass->workBytes());
    return bytes;
  }

  void execute(Stream /*stream*/, void* input, void* output, void* work) override {
    for (const auto& pass : passes_) {
      // A real output is too small to hold the spectrum between the passes.
      void* const destination = endsReal_ && pass != passes_.back() ? input : output;
      pass->execute(input, destination, work);
      input = destination;
    }
  }

 private:
  bool endsReal_;
  std::vector<std::unique_ptr<AxisPass<Real>>> passes_;
};

}  // namespace

std::unique_ptr<FftPlan> planWithFftw(const FftShape& shape) {
  if (shape.isDoublePrecision) return std::make_unique<FftwPlan<double>>(shape);
  return std::make_unique<FftwPlan<float>>(shape);
}

}  // namespace inventor_cuda::algorithms

#else

namespace inventor_cuda::algorithms {

std::unique_ptr<FftPlan> planWithFftw(const FftShape& /*shape*/) {
  throw Error("this build of InventorCuda was made without FFTW, so its FFTs run on CUDA devices only");
}

}  // namespace inventor_cuda::algorithms

#endif
