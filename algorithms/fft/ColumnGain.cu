#include <limits>

#include "algorithms/fft/ColumnGain.h"

#ifdef __CUDACC__
#include "algorithms/fft/ColumnKernel.cuh"
#endif

namespace inventor_cuda::algorithms {

#ifdef __CUDACC__
namespace {

struct ColumnLaunch {
  void (*kernel)(Columns, RadialGain<float>) = nullptr;
  dim3 threads;
  std::size_t sharedBytes = 0;
};

/// It has no kernel for other lengths.
template <int length = 64>
ColumnLaunch launchFor(std::int64_t wanted) {
  using Fft = ColumnFft<length>;
  if (wanted == length)
    return {columnKernel<length>, dim3(columnsPerBlock<length>, Fft::threads), sizeof(typename Fft::Shared)};
  if constexpr (length < 4096) return launchFor<2 * length>(wanted);
  return {};
}

std::int64_t lengthOfColumns(const FftShape& shape) { return shape.lengths[shape.rank - 1]; }

std::int64_t countOfColumns(const FftShape& shape) {
  return shape.spectrumWidth() * (shape.rank == 3 ? shape.lengths[1] : 1);
}

}  // namespace

bool hasColumnGain(const DeviceProperties& device, const FftShape& shape) {
  if (!device.isCuda() || shape.isDoublePrecision || shape.rank < 2 || shape.batch > maxBlocksYZ) return false;
  const ColumnLaunch plan = launchFor(lengthOfColumns(shape));
  const std::size_t rootBytes = plan.threads.y * sizeof(Complex<float>);
  return plan.kernel && plan.sharedBytes + rootBytes <= device.sharedMemoryPerBlock &&
         countOfColumns(shape) < std::numeric_limits<int>::max() / 2;
}

void applyGainAlongColumns(Stream stream, const FftShape& shape, const FilterResponse& response, const void* spectrum,
                           void* result) {
  const ColumnLaunch plan = launchFor(lengthOfColumns(shape));
  const Columns columns{static_cast<const Complex<float>*>(spectrum), static_cast<Complex<float>*>(result),
                        static_cast<int>(countOfColumns(shape)), static_cast<int>(shape.spectrumWidth()),
                        shape.rank - 1};
  launchWithShared(stream, plan.kernel, dim3(divideRoundingUp<int>(columns.count, plan.threads.x), shape.batch),
                   plan.threads, plan.sharedBytes, columns, RadialGain<float>(shape, response));
}
#endif

}  // namespace inventor_cuda::algorithms
