#pragma once

#include <cstddef>
#include <string>

namespace inventor_cuda {

struct DeviceProperties {
  int cudaIndex = -1;  ///< -1 for the CPU.
  std::string name;
  std::size_t totalMemory = 0;
  int processors = 0;  ///< Multiprocessors of a GPU, or threads of the CPU.
  int computeMajor = 0;
  int computeMinor = 0;

  bool isCuda() const { return cudaIndex >= 0; }
};

}  // namespace inventor_cuda
