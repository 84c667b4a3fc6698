// What an application would compile into a module. TestKernels.cpp has the CPU's bodies.

struct Affine {
  float factor;
  double shift;
};

extern "C" __global__ void transform(float* result, const float* values, Affine affine, int count) {
  const int index = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (index < count) result[index] = static_cast<float>(values[index] * affine.factor + affine.shift);
}

extern "C" __global__ void writePlaces(int* places) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  const unsigned z = blockIdx.z * blockDim.z + threadIdx.z;
  places[(z * gridDim.y * blockDim.y + y) * gridDim.x * blockDim.x + x] = static_cast<int>(10000 * z + 100 * y + x);
}

/// Spins first, so that work which is not ordered after it comes out wrong.
extern "C" __global__ void writeLate(float* values, float value) {
  for (const long long start = clock64(); clock64() - start < 40'000'000;) {
  }
  values[threadIdx.x] = value;
}

extern "C" __global__ void reverseThroughSharedMemory(int* values, int count) {
  extern __shared__ int shared[];
  for (int index = threadIdx.x; index < count; index += blockDim.x) shared[index] = values[index];
  __syncthreads();
  for (int index = threadIdx.x; index < count; index += blockDim.x) values[index] = shared[count - 1 - index];
}

__global__ void mangled(int* value) { *value = 7; }
__global__ void overloaded(int* value) { *value = 1; }
__global__ void overloaded(float* value) { *value = 1; }
