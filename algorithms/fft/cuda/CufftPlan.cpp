#include <Sonames.h>
#include <cufftXt.h>

#include <algorithm>
#include <array>

#include "algorithms/fft/FftPlan.h"
#include "interop/DeviceScope.h"
#include "interop/SharedLibrary.h"
#include "interop/cuda/Check.h"

namespace inventor_cuda::algorithms {
namespace {

struct Cufft {
  SharedLibrary library{sonames::cufft, "FFTs on a CUDA device"};
  LIBRARY_FUNCTION(library, cufftCreate);
  LIBRARY_FUNCTION(library, cufftDestroy);
  LIBRARY_FUNCTION(library, cufftMakePlanMany64);
  LIBRARY_FUNCTION(library, cufftSetAutoAllocation);
  LIBRARY_FUNCTION(library, cufftSetStream);
  LIBRARY_FUNCTION(library, cufftSetWorkArea);
  LIBRARY_FUNCTION(library, cufftXtExec);
};

const Cufft& cufft() { return loaded<Cufft>(); }

void checkCufft(cufftResult status, const char* action, const FftShape& shape) {
  if (status == CUFFT_SUCCESS) return;
  const char* cause = status == CUFFT_ALLOC_FAILED   ? "the device is out of memory"
                      : status == CUFFT_INVALID_SIZE ? "the size is not supported"
                                                     : "the library failed";
  cudaGetLastError();
  throw Error(concat("cannot ", action, " an FFT of ", toText(shape.lengths), ": ", cause, " (cuFFT error ",
                     static_cast<int>(status), ")"),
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
    checkCufft(cufft().cufftCreate(&handle_), "plan", shape_);
  }

  ~CufftPlan() override {
    if (hasEnded<Cufft>) return;
    const DeviceScope scope(device_);
    cufft().cufftDestroy(handle_);
  }

  /// Apart from the constructor, so that the handle is destroyed if this throws.
  void make() {
    std::array<long long, 3> slowestFirst{};
    std::reverse_copy(shape_.lengths.begin(), shape_.lengths.begin() + shape_.rank, slowestFirst.begin());
    checkCufft(cufft().cufftSetAutoAllocation(handle_, 0), "plan", shape_);
    checkCufft(cufft().cufftMakePlanMany64(handle_, shape_.rank, slowestFirst.data(), nullptr, 1, 0, nullptr, 1, 0,
                                           typeOf(shape_), shape_.batch, &workBytes_),
               "plan", shape_);
  }

  std::size_t workBytes() const override { return workBytes_; }

  int lend(Stream stream, void* work) override {
    const DeviceScope scope(device_);
    checkCufft(cufft().cufftSetStream(handle_, stream.handle()), "run", shape_);
    if (workBytes_ > 0) checkCufft(cufft().cufftSetWorkArea(handle_, work), "run", shape_);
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
    checkCufft(cufft().cufftXtExec(lend(stream, work), from, to, isForward ? CUFFT_FORWARD : CUFFT_INVERSE), "run",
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
