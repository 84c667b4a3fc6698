#pragma once

#include <inventor_cuda/Stream.h>

#include <cstddef>

namespace benchmark {

/// cub::DeviceReduce::Sum. With no scratch memory it only returns how much it needs.
std::size_t cubSum(inventor_cuda::Stream stream, const float* values, int count, float* sum, void* scratch,
                   std::size_t scratchBytes);

/// An empty kernel, through cudaLaunchKernel.
void launchNothing(inventor_cuda::Stream stream);

/// Ripples over a unit square of `side` x `side` vertices. Any of the three outputs may be null.
void writeRipples(inventor_cuda::Stream stream, int side, float time, float* heights, float* positions, float* normals);

inline constexpr float rippleAmplitude = 0.01F;

}  // namespace benchmark
