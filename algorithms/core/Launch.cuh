#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include "algorithms/core/Pieces.h"
#include "interop/Context.h"
#include "interop/DeviceScope.h"
#include "interop/cuda/Check.h"

namespace inventor_cuda::algorithms {

inline constexpr int threadsPerWarp = 32;
inline constexpr int threadsPerBlock = 256;
/// The shared memory that every kernel may use without opting in to more.
inline constexpr std::size_t maxSharedBytes = 48 << 10;
inline constexpr std::int64_t maxBlocksX = 0x7fffffff;
inline constexpr std::int64_t maxBlocksYZ = 65535;

/// The widest access that a thread can make in one instruction.
template <class T>
struct alignas(16) Packet {
  static constexpr int size = 16 / sizeof(T);
  T values[size];
};

/// Streaming accesses, for data that passes by once and should push nothing else out of the cache.
template <class T>
__device__ Packet<T> loadOnce(const Packet<T>* packet) {
  const uint4 bits = __ldcs(reinterpret_cast<const uint4*>(packet));
  Packet<T> loaded;
  memcpy(&loaded, &bits, sizeof(bits));
  return loaded;
}

template <class T>
__device__ void storeOnce(Packet<T>* packet, const Packet<T>& value) {
  uint4 bits;
  memcpy(&bits, &value, sizeof(bits));
  __stcs(reinterpret_cast<uint4*>(packet), bits);
}

/// This is not a template, since an instance for each of hundreds of kernels would take long to compile.
__attribute__((noinline)) inline void launchUntyped(Stream stream, const void* kernel, dim3 blocks, dim3 threads,
                                                    std::size_t sharedBytes, const void* const* arguments) {
  const DeviceScope scope(stream.context().device().cudaIndex);
  checkLaunchFault();
  if (sharedBytes > maxSharedBytes) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(sharedBytes)),
          "asking for shared memory");
  }
  cudaLaunchKernel(kernel, blocks, threads, const_cast<void**>(arguments), sharedBytes, stream.handle());
  check(cudaGetLastError(), "launching a kernel");
}

template <class... Parameters>
void launchWithShared(Stream stream, void (*kernel)(Parameters...), dim3 blocks, dim3 threads, std::size_t sharedBytes,
                      const std::type_identity_t<Parameters>&... arguments) {
  const std::array<const void*, sizeof...(Parameters)> addresses{&arguments...};
  launchUntyped(stream, reinterpret_cast<const void*>(kernel), blocks, threads, sharedBytes, addresses.data());
}

template <class... Parameters, class... Arguments>
void launch(Stream stream, void (*kernel)(Parameters...), dim3 blocks, dim3 threads, const Arguments&... arguments) {
  launchWithShared(stream, kernel, blocks, threads, 0, arguments...);
}

/// `instructions` is the cost of one block. The kernel's first parameter receives the offset to add to blockIdx.
template <class... Parameters, class... Arguments>
void launchInPieces(Stream stream, void (*kernel)(uint3, Parameters...), dim3 blocks, dim3 threads,
                    std::size_t sharedBytes, double instructions, const Arguments&... arguments) {
  const Pieces pieces(stream.device(), {blocks.x, blocks.y, blocks.z}, instructions);
  for (std::int64_t index = 0; index < pieces.count(); ++index) {
    if (index > 0) checkForStop(stream);
    const auto [first, size] = pieces[index];
    launchWithShared(stream, kernel, dim3(size[0], size[1], size[2]), threads, sharedBytes,
                     make_uint3(first[0], first[1], first[2]), arguments...);
  }
}

}  // namespace inventor_cuda::algorithms
