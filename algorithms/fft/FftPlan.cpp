#include "algorithms/fft/FftPlan.h"

#include "interop/Tally.h"

namespace inventor_cuda::algorithms {
namespace {

std::unique_ptr<FftPlan> makePlan([[maybe_unused]] const DeviceProperties& device, const FftShape& shape) {
#ifdef INVENTOR_CUDA_HAS_CUDA
  if (device.isCuda()) return planWithCufft(device, shape);
#endif
  return planWithFftw(shape);
}

}  // namespace

std::int64_t quickFftLength(std::int64_t least) {
  for (std::int64_t length = least + least % 2;; length += 2) {
    std::int64_t rest = length;
    for (const int prime : {2, 3, 5, 7}) {
      while (rest % prime == 0) rest /= prime;
    }
    if (rest == 1) return length;
  }
}

bool hasFft([[maybe_unused]] const DeviceProperties& device) {
#ifdef INVENTOR_CUDA_HAS_FFTW
  return true;
#else
  return device.isCuda();
#endif
}

std::size_t FftPlanner::prepare(Context& context, const FftShape& shape) {
  if (!plan_ || shape != shape_ || context.device().cudaIndex != cudaIndex_) {
    plan_.reset();
    plan_ = makePlan(context.device(), shape);
    shape_ = shape;
    cudaIndex_ = context.device().cudaIndex;
    tally(&Counters::plans);
  }
  return plan_->workBytes();
}

void FftPlanner::execute(Stream stream, const void* input, void* output, void* work) const {
  plan_->execute(stream, const_cast<void*>(input), output, work);
}

}  // namespace inventor_cuda::algorithms
