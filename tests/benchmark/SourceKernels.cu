#include "algorithms/core/Launch.cuh"
#include "tests/benchmark/SourceKernels.h"

namespace benchmark {

// The text is taken before __global__ is expanded.
#define BUILD_AND_KEEP(name, ...) \
  __VA_ARGS__                     \
  const char* const name = #__VA_ARGS__;

// clang-format off
BUILD_AND_KEEP(stencilSource,
__global__ void stencil(const float* __restrict__ Heat, float* __restrict__ out, int nx, int ny) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= nx || y >= ny) return;
  out[y * nx + x] = 0.25f * (Heat[y * nx + max(x - 1, 0)] + Heat[y * nx + min(x + 1, nx - 1)] +
                             Heat[max(y - 1, 0) * nx + x] + Heat[min(y + 1, ny - 1) * nx + x]);
})

BUILD_AND_KEEP(escapeSource,
__global__ void escape(float* out, int nx, int ny) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= nx || y >= ny) return;
  const float2 c = {3.0f * x / nx - 2, 3.0f * y / ny - 1.5f};
  float2 z = c;
  int step = 0;
  for (; step < 200 && z.x * z.x + z.y * z.y < 4; ++step) z = {z.x * z.x - z.y * z.y + c.x, 2 * z.x * z.y + c.y};
  out[y * nx + x] = step;
})
// clang-format on

void launchStencil(inventor_cuda::Stream stream, const float* heat, float* out, int side) {
  inventor_cuda::algorithms::launch(stream, stencil, dim3(side / 64, side / 4), dim3(64, 4), heat, out, side, side);
}

void launchEscape(inventor_cuda::Stream stream, float* out, int side) {
  inventor_cuda::algorithms::launch(stream, escape, dim3(side / 64, side / 4), dim3(64, 4), out, side, side);
}

}  // namespace benchmark
