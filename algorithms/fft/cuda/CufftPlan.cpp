#include <Sonames.h>
#include <cufftXt.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "algorithms/fft/FftPlan.h"
#include "interop/DeviceScope.h"
#include "interop/LateLibrary.h"
#include "interop/Text.h"
#include "interop/cuda/Check.h"

namespace inventor_cuda::algorithms {
namespace {

constexpr LateLibrary cufft{sonames::cufft, "FFTs on a CUDA device"};

void checkCufft(cufftResult status, const char* action, const FftShape& shape) {
  if (status == CUFFT_SUCCESS) return;
  const char* cause = status == CUFFT_ALLOC_FAILED   ? "the device is out of memory"
                      : status == CUFFT_INVALID_SIZE ? "the size is not supported"
                                                     : "the library failed";
  cudaGetLastError();
  throw Error(fmt::format("cannot {} an FFT of {}: {} (cuFFT error {})", action, toText(shape.lengths), cause,
                          static_cast<int>(status)),
              status == CUFFT_ALLOC_FAILED ? ErrorCode::OUT_OF_MEMORY : ErrorCode::DEVICE_FAILURE);
}

cufftType typeOf(const FftShape& shape) {
  if (shape.kind == FftKind::FROM_REAL) return shape.isDoublePrecision ? CUFFT_D2Z : CUFFT_R2C;
  if (shape.kind == FftKind::TO_REAL) return shape.isDoublePrecision ? CUFFT_Z2D : CUFFT_C2R;
  return shape.isDoublePrecision ? CUFFT_Z2Z : CUFFT_C2C;
}

class CufftPlan final : public FftPlan {
 public:
  CufftPlan(int device, const FftShape& shape) : device_(device), shape_(shape) {
    checkCufft(LATE(cufft, cufftCreate)(&handle_), "plan", shape_);
  }

  ~CufftPlan() override {
    if (hasEnded<cufft>) return;
    const DeviceScope scope(device_);
    LATE(cufft, cufftDestroy)(handle_);
  }

  /// Separate from the constructor, so that the handle is destroyed if this throws.
  void make() {
    std::array<long long, 3> slowestFirst{};
    std::reverse_copy(shape_.lengths.begin(), shape_.lengths.begin() + shape_.rank, slowestFirst.begin());
    checkCufft(LATE(cufft, cufftSetAutoAllocation)(handle_, 0), "plan", shape_);
    checkCufft(LATE(cufft, cufftMakePlanMany64)(handle_, shape_.rank, slowestFirst.data(), nullptr, 1, 0, nullptr, 1, 0,
                                                typeOf(shape_), shape_.batch, &workBytes_),
               "plan", shape_);
  }

  std::size_t workBytes() const override { return workBytes_; }

  int lend(Stream stream, void* work) override {
    const DeviceScope scope(device_);
    checkCufft(LATE(cufft, cufftSetStream)(handle_, stream.handle()), "run", shape_);
    if (workBytes_ > 0) checkCufft(LATE(cufft, cufftSetWorkArea)(handle_, work), "run", shape_);
    return handle_;
  }

  void execute(Stream stream, void* input, void* output, void* work) override {
    const DeviceScope scope(device_);
    const bool isForward = shape_.kind == FftKind::FORWARD || shape_.kind == FftKind::FROM_REAL;
    // cuFFT wants real values aligned as complex ones are, which a slice of an application's array need not be.
    const std::size_t realBytes = shape_.isDoublePrecision ? sizeof(double) : sizeof(float);
    const std::size_t bytes = shape_.transformSize() * shape_.batch * realBytes;
    const auto alignedFor = [&](void* values, FftKind realKind) {
      const bool isMisaligned =
          shape_.kind == realKind && reinterpret_cast<std::uintptr_t>(values) % (2 * realBytes) != 0;
      return isMisaligned ? aligned_.reserve(stream.context(), bytes) : values;
    };
    void* const from = alignedFor(input, FftKind::FROM_REAL);
    void* const to = alignedFor(output, FftKind::TO_REAL);
    if (from != input) stream.copy(from, input, bytes);
    checkLaunchFault();
    checkCufft(LATE(cufft, cufftXtExec)(lend(stream, work), from, to, isForward ? CUFFT_FORWARD : CUFFT_INVERSE), "run",
               shape_);
    if (to != output) stream.copy(output, to, bytes);
  }

 private:
  int device_;
  FftShape shape_;
  cufftHandle handle_ = 0;
  std::size_t workBytes_ = 0;
  Buffer aligned_;
};

}  // namespace

std::unique_ptr<FftPlan> planWithCufft(const DeviceProperties& device, const FftShape& shape) {
  const DeviceScope scope(device.cudaIndex);
  auto plan = std::make_unique<CufftPlan>(device.cudaIndex, shape);
  plan->make();
  return plan;
}

}  // namespace inventor_cuda::algorithms
