#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "interop/ArrayView.h"
#include "interop/Buffer.h"

namespace inventor_cuda::algorithms {

enum class FftKind {
  FORWARD,
  INVERSE,
  FROM_REAL,  ///< Gives the lengths[0] / 2 + 1 columns that the rest of the spectrum mirrors.
  TO_REAL,    ///< Takes those columns, and destroys them.
};

/// A batch of unscaled transforms that lie one after another without gaps.
struct FftShape {
  FftKind kind = FftKind::FORWARD;
  bool isDoublePrecision = false;
  int rank = 1;
  Dimensions lengths{1, 1, 1};  ///< The fastest first, and 1 beyond the rank.
  std::int64_t batch = 1;

  bool isReal() const { return kind == FftKind::FROM_REAL || kind == FftKind::TO_REAL; }
  std::int64_t spectrumWidth() const { return isReal() ? lengths[0] / 2 + 1 : lengths[0]; }
  std::int64_t transformSize() const { return lengths[0] * lengths[1] * lengths[2]; }
  std::int64_t spectrumCount() const { return spectrumWidth() * lengths[1] * lengths[2] * batch; }
  std::size_t spectrumBytes() const { return static_cast<std::size_t>(spectrumCount()) * (isDoublePrecision ? 16 : 8); }

  bool operator==(const FftShape&) const = default;
};

/// A shape, planned by one device's FFT library.
class FftPlan {
 public:
  FftPlan() = default;
  FftPlan(const FftPlan&) = delete;
  FftPlan& operator=(const FftPlan&) = delete;
  virtual ~FftPlan() = default;

  virtual std::size_t workBytes() const = 0;

  /// FORWARD and INVERSE may work in place. Only TO_REAL writes to `input`.
  virtual void execute(Stream stream, void* input, void* output, void* work) = 0;
  /// cuFFT's handle, set to the stream and the work area, or -1.
  virtual int lend(Stream /*stream*/, void* /*work*/) { return -1; }
};

/// The next even length whose only prime factors are those that FFT libraries are quick with.
std::int64_t quickFftLength(std::int64_t least);

/// False for the CPU in a build without FFTW.
bool hasFft(const DeviceProperties& device);

std::unique_ptr<FftPlan> planWithCufft(const DeviceProperties& device, const FftShape& shape);
std::unique_ptr<FftPlan> planWithFftw(const FftShape& shape);

/// Runs transforms, and plans again only when the shape or the device changes. Each user owns its plan, which is freed
/// with it. A shared cache would thrash with many users.
class FftPlanner {
 public:
  /// Returns the bytes of work area that execute() needs.
  std::size_t prepare(Context& context, const FftShape& shape);

  void execute(Stream stream, const void* input, void* output, void* work) const;
  int lend(Stream stream, void* work) const { return plan_->lend(stream, work); }

 private:
  std::unique_ptr<FftPlan> plan_;
  FftShape shape_;
  int cudaIndex_ = -1;
};

}  // namespace inventor_cuda::algorithms
