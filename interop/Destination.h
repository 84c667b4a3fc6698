#pragma once

#include <cstdint>

namespace inventor_cuda {

/// Where a kernel writes what will be drawn: linear memory, or else the CUDA surface of a shared texture.
struct Destination {
  void* memory = nullptr;
  std::uint64_t surface = 0;
};

}  // namespace inventor_cuda
