#pragma once

#include <cstdint>

#include "interop/Context.h"
#include "interop/DeviceScope.h"
#include "interop/cuda/Check.h"

namespace inventor_cuda::algorithms {

inline constexpr int threadsPerWarp = 32;
inline constexpr int threadsPerBlock = 256;
inline constexpr std::int64_t maxBlocksX = 0x7fffffff;
inline constexpr std::int64_t maxBlocksYZ = 65535;

/// The widest access that a thread can make in one instruction.
template <class T>
struct alignas(16) Packet {
  static constexpr int size = 16 / sizeof(T);
  T values[size];
};

template <class... Parameters, class... Arguments>
void launch(Stream stream, void (*kernel)(Parameters...), dim3 blocks, dim3 threads, const Arguments&... arguments) {
  const DeviceScope scope(stream.context().device().cudaIndex);
  kernel<<<blocks, threads, 0, stream.handle()>>>(arguments...);
  check(cudaGetLastError(), "launching a kernel");
}

}  // namespace inventor_cuda::algorithms
