// nvcc -fatbin kernels.cu
#include "kernel_bodies.h"

__global__ void scale(float* values, float factor, unsigned count) {
  scaleOne(blockIdx.x * blockDim.x + threadIdx.x, values, factor, count);
}

__global__ void place(float* points, float reach, unsigned count) {
  placeOne(blockIdx.x * blockDim.x + threadIdx.x, points, reach, count);
}
