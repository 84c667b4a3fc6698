#include "algorithms/convert/Convert.h"
#include "algorithms/convolution/Tiles.h"

#ifdef __CUDACC__
#include "algorithms/convolution/TileKernel.cuh"
#endif

namespace inventor_cuda::algorithms {

#ifdef __CUDACC__
namespace {

/// Dynamic shared memory only. The kernel's `sourceRows` table comes on top of this.
template <int side>
constexpr std::size_t sharedBytesOf = sizeof(typename TileFft<side>::Shared);

/// The valid results along one side of a tile, or 0 if the kernel is longer than the side.
std::int64_t resultsAlong(std::int64_t taps, int side) { return greaterOf<std::int64_t>(side - taps + 1, 0); }

dim3 blocksFor(const Convolution& task, int side) {
  const Dimensions& size = task.source.layout.dimensions;
  const Dimensions& taps = task.kernel.layout.dimensions;
  return dim3(divideRoundingUp(size[0], resultsAlong(taps[0], side)) * partsPerSample(task.source.layout),
              divideRoundingUp(size[1], 2 * resultsAlong(taps[1], side)), size[2]);
}

template <int side>
void convolveWithSide(Stream stream, const Convolution& task, const void* source, const ArrayView& result,
                      ConvolutionWorkspace& workspace) {
  const dim3 threads(side, side / tileValuesPerThread);
  const auto tapsX = static_cast<int>(task.kernel.layout.dimensions[0]);
  const auto tapsY = static_cast<int>(task.kernel.layout.dimensions[1]);
  auto* const spectrum = workspace.tileSpectrum.reserveFor<Complex<float>>(stream.context(), side * side);
  if (workspace.tileKernelVersion != task.kernelVersion || workspace.tileSide != side) {
    launchWithShared(stream, tileSpectrumKernel<side>, 1, threads, sharedBytesOf<side>, ElementReader(task.kernel),
                     tapsX, tapsY, spectrum);
    workspace.tileKernelVersion = task.kernelVersion;
    workspace.tileSide = side;
  }
  const Dimensions& size = result.layout.dimensions;
  launchWithShared(stream, tileKernel<side>, blocksFor(task, side), threads, sharedBytesOf<side>,
                   TileConvolution{static_cast<const float*>(source), static_cast<float*>(result.data), spectrum,
                                   static_cast<int>(size[0]), static_cast<int>(size[1]), partsPerSample(result.layout),
                                   tapsX, tapsY, task.boundary});
}

}  // namespace

int tileSideFor(const DeviceProperties& device, const Convolution& task) {
  const Dimensions& size = task.source.layout.dimensions;
  const Dimensions& taps = task.kernel.layout.dimensions;
  const bool isInReach = size[0] < 1 << 24 && size[1] <= 16 * maxBlocksYZ && size[2] <= maxBlocksYZ;
  if (!device.isCuda() || isDoublePrecision(task.source.layout.asFloating().type) || taps[2] > 1 || !isInReach)
    return 0;
  // With few results in a tile, one transform of the whole array is as quick. The thresholds are the break-even points
  // for 4096² on an H200, near kernels of 20 x 20 and 85 x 85.
  const auto isWorthIt = [&](int side, double leastShare) {
    return static_cast<double>(resultsAlong(taps[0], side) * resultsAlong(taps[1], side)) >= leastShare * side * side;
  };
  const bool holdsLarge = sharedBytesOf<128> + 2 * 128 * sizeof(int) <= device.sharedMemoryPerBlock;
  if (holdsLarge && !isWorthIt(64, 0.5) && isWorthIt(128, 0.125)) return 128;
  return isWorthIt(64, 0.125) ? 64 : 0;
}

void convolveInTiles(Stream stream, const Convolution& task, int side, const ArrayView& result,
                     ConvolutionWorkspace& workspace) {
  const void* source = task.source.data;
  if (task.source.layout.type != result.layout.type) {
    const ArrayView floats{workspace.scratch.reserve(stream.context(), result.layout.byteCount()), result.layout};
    convertToFloating(stream, task.source, floats);
    source = floats.data;
  }
  (side == 64 ? convolveWithSide<64> : convolveWithSide<128>)(stream, task, source, result, workspace);
}
#endif

}  // namespace inventor_cuda::algorithms
