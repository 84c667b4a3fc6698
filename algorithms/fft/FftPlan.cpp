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
