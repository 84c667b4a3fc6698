#pragma once

#include <inventor_cuda/SoCudaApi.h>

#include "kernel_bodies.h"

inline void scaleOnCpu(const SoCudaApi::Thread& at, float* values, float factor, unsigned count) {
  scaleOne(at.blockIdx.x * at.blockDim.x + at.threadIdx.x, values, factor, count);
}

inline void placeOnCpu(const SoCudaApi::Thread& at, float* points, float reach, unsigned count) {
  placeOne(at.blockIdx.x * at.blockDim.x + at.threadIdx.x, points, reach, count);
}

inline void loadKernels() {
  if (SoCuda::getDefaultDevice().isCuda()) SoCuda::loadBinaryModule("kernels.fatbin", "kernels");
  SoCudaApi::addHostFunction("kernels", "scale", scaleOnCpu);
  SoCudaApi::addHostFunction("kernels", "place", placeOnCpu);
}
