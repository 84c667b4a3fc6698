#pragma once

#include <array>
#include <cstddef>
#include <string>

namespace inventor_cuda {

/// Launches on the CPU have the same limits as those on current GPUs.
struct DeviceProperties {
  int cudaIndex = -1;  ///< -1 for the CPU.
  std::string name;
  std::size_t totalMemory = 0;
  int processors = 0;  ///< Multiprocessors of a GPU, or threads of the CPU.
  int computeMajor = 0;
  int computeMinor = 0;
  std::string driverVersion;  ///< The newest CUDA that the driver supports, as in "13.0".

  std::array<int, 3> maxGridSize{0x7fffffff, 65535, 65535};
  std::array<int, 3> maxBlockSize{1024, 1024, 64};
  int maxThreadsPerBlock = 1024;
  std::size_t sharedMemoryPerBlock = 0;  ///< The most that a kernel can ask for.
  std::size_t maxPitch = 0x7fffffff;
  bool canMapHostMemory = true;
  int floatsPerDouble = 1;  ///< How many times faster floats are than doubles: 64 on most GeForce cards.

  bool isCuda() const { return cudaIndex >= 0; }
  bool hasSlowDoubles() const { return floatsPerDouble > 4; }
};

}  // namespace inventor_cuda
