#include <cub/device/device_reduce.cuh>

#include "interop/cuda/Check.h"
#include "tests/benchmark/BaselineKernels.h"

namespace benchmark {
namespace {

__global__ void rippleKernel(int side, float time, float* heights, float3* positions, float3* normals) {
  const int index = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (index >= side * side) return;
  constexpr float waveNumber = 60;
  const float x = static_cast<float>(index % side) / static_cast<float>(side - 1);
  const float y = static_cast<float>(index / side) / static_cast<float>(side - 1);
  float sinX, cosX, sinY, cosY;
  __sincosf(waveNumber * x + time, &sinX, &cosX);
  __sincosf(waveNumber * y, &sinY, &cosY);
  const float height = rippleAmplitude * (1 + sinX * sinY);
  const float slopeX = rippleAmplitude * waveNumber * cosX * sinY;
  const float slopeY = rippleAmplitude * waveNumber * sinX * cosY;
  const float scale = rsqrtf(slopeX * slopeX + slopeY * slopeY + 1);
  if (heights) heights[index] = height;
  if (positions) positions[index] = {x, y, height};
  if (normals) normals[index] = {-slopeX * scale, -slopeY * scale, scale};
}

__global__ void emptyKernel() {}

}  // namespace

void launchNothing(inventor_cuda::Stream stream) {
  inventor_cuda::check(cudaLaunchKernel(emptyKernel, 1, 1, nullptr, 0, stream.handle()), "the empty kernel");
}

std::size_t cubSum(inventor_cuda::Stream stream, const float* values, int count, float* sum, void* scratch,
                   std::size_t scratchBytes) {
  inventor_cuda::check(cub::DeviceReduce::Sum(scratch, scratchBytes, values, sum, count, stream.handle()), "CUB's sum");
  return scratchBytes;
}

void writeRipples(inventor_cuda::Stream stream, int side, float time, float* heights, float* positions,
                  float* normals) {
  rippleKernel<<<(side * side + 255) / 256, 256, 0, stream.handle()>>>(
      side, time, heights, reinterpret_cast<float3*>(positions), reinterpret_cast<float3*>(normals));
  inventor_cuda::check(cudaGetLastError(), "the ripple kernel");
}

}  // namespace benchmark
