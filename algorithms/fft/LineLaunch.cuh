#pragma once

#include <type_traits>

#include "algorithms/core/Launch.cuh"
#include "algorithms/fft/BlockFft.cuh"

namespace inventor_cuda::algorithms {

inline constexpr int lineValuesPerThread = 16;
/// On a multiprocessor. That leaves each 64 registers, in which a transform just fits.
inline constexpr int residentLineThreads = 1024;

/// A kernel whose blocks each transform a few lines of one length, and its launch.
template <class... Parameters>
struct LineLaunch {
  bool fits(const DeviceProperties& device) const { return kernel && sharedBytes <= device.sharedMemoryPerBlock; }

  /// `lines` are those of one member of the batch.
  void operator()(Stream stream, std::int64_t lines, std::int64_t batch, const Parameters&... arguments) const {
    launchWithShared(stream, kernel, dim3(divideRoundingUp(lines, linesPerBlock), batch), threads, sharedBytes,
                     arguments...);
  }

  void (*kernel)(Parameters...) = nullptr;
  std::int64_t linesPerBlock = 0;
  dim3 threads;
  std::size_t sharedBytes = 0;
};

/// `Block` has a kernel's shape.
template <class Block, class... Parameters>
LineLaunch<Parameters...> lineLaunchOf(void (*kernel)(Parameters...)) {
  return {kernel, Block::lines, Block::shape(), sizeof(typename Block::Shared)};
}

/// What `launchOf` gives for the length as a constant. There is no kernel unless that is a power of two in the range.
template <int shortest, int longest, class LaunchOf>
auto launchForLength(std::int64_t length, const LaunchOf& launchOf) {
  const auto found = launchOf(std::integral_constant<int, shortest>());
  if (length == shortest) return found;
  if constexpr (shortest < longest) {
    return launchForLength<2 * shortest, longest>(length, launchOf);
  } else {
    return decltype(found){};
  }
}

}  // namespace inventor_cuda::algorithms
