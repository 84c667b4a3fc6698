#pragma once

// What one thread does, for both devices: kernels.cu calls these on a GPU, and load_kernels.h on the CPU.
#ifdef __CUDACC__
#define BODY __device__ inline
#else
#define BODY inline
#endif

BODY void scaleOne(unsigned index, float* values, float factor, unsigned count) {
  if (index < count) values[index] *= factor;
}

/// Points from the middle of the view to `reach` at its right.
BODY void placeOne(unsigned index, float* points, float reach, unsigned count) {
  if (index >= count) return;
  points[2 * index] = reach * (static_cast<float>(index) + 0.5F) / static_cast<float>(count);
  points[2 * index + 1] = 0.01F;
}
