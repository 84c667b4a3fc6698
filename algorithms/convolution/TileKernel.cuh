#pragma once

#include "algorithms/core/Boundary.h"
#include "algorithms/core/Elements.h"
#include "algorithms/core/Launch.cuh"
#include "algorithms/fft/BlockFft.cuh"

/// Convolution in x and y by overlapping tiles, each transformed, multiplied and transformed back within one block.
/// Two tiles, one above the other, make the real and the imaginary part.
namespace inventor_cuda::algorithms {

inline constexpr int tileValuesPerThread = 16;

template <int side>
inline constexpr int tileThreads = side * side / tileValuesPerThread;

/// Thread (x, y) holds the rows y, y + Fft::threads and so on of column x.
template <int side>
class TileFft {
 public:
  static constexpr int perThread = tileValuesPerThread;
  using Fft = BlockFft<side, perThread, side>;
  struct Shared {
    typename Fft::Shared lines;
    Complex<float> roots[Fft::threads];
  };

  __device__ explicit TileFft(double* memory) : shared_(*reinterpret_cast<Shared*>(memory)) {
    if (threadIdx.y == 0 && threadIdx.x < Fft::threads) shared_.roots[threadIdx.x] = Fft::rootAt(threadIdx.x);
  }

  static __device__ int rowOf(int j) { return threadIdx.y + j * Fft::threads; }

  /// The result is transposed.
  __device__ void transform(typename Fft::Values& values) const {
    const Fft fft(shared_.lines, shared_.roots, threadIdx.y, threadIdx.x);
    fft.transform(values);
    __syncthreads();
    UNROLL
    for (int j = 0; j < perThread; ++j) shared_.lines.slots[rowOf(j) * (side + 1) + threadIdx.x] = values[j];
    __syncthreads();
    UNROLL
    for (int j = 0; j < perThread; ++j) values[j] = shared_.lines.slots[threadIdx.x * (side + 1) + rowOf(j)];
    fft.transform(values);
  }

 private:
  Shared& shared_;
};

struct TileConvolution {
  const float* source;
  float* result;
  const Complex<float>* kernelSpectrum;
  int width;
  int height;
  int parts;
  int tapsX;
  int tapsY;
  Boundary boundary;
};

template <int side>
__global__ void __launch_bounds__(tileThreads<side>)
    tileSpectrumKernel(ElementReader weights, int tapsX, int tapsY, Complex<float>* spectrum) {
  using Tile = TileFft<side>;
  constexpr int perThread = Tile::perThread;
  extern __shared__ double sharedMemory[];
  const Tile tile(sharedMemory);
  const int x = threadIdx.x;
  // The weights pass through `spectrum`, so that the reader's switch over types is not unrolled.
  NO_UNROLL
  for (int j = 0; j < perThread; ++j) {
    const int y = Tile::rowOf(j);
    spectrum[y * side + x] = {x < tapsX && y < tapsY ? weights.as<float>(y * tapsX + x) / (side * side) : 0, 0};
  }
  Complex<float> values[perThread];
  UNROLL
  for (int j = 0; j < perThread; ++j) values[j] = spectrum[Tile::rowOf(j) * side + x];
  tile.transform(values);
  UNROLL
  for (int j = 0; j < perThread; ++j) spectrum[Tile::rowOf(j) * side + x] = values[j];
}

template <int side>
__global__ void __launch_bounds__(tileThreads<side>, 1024 / tileThreads<side>) tileKernel(const TileConvolution task) {
  using Tile = TileFft<side>;
  constexpr int perThread = Tile::perThread;
  extern __shared__ double sharedMemory[];
  __shared__ int sourceRows[2][side];
  const Tile tile(sharedMemory);
  const int goodRows = side - task.tapsY + 1;
  const int left = blockIdx.x / task.parts * (side - task.tapsX + 1);
  const int top = blockIdx.y * 2 * goodRows;
  const int pitch = task.width * task.parts;
  const std::int64_t origin = std::int64_t{blockIdx.z} * task.height * pitch + blockIdx.x % task.parts;

  if (threadIdx.y < 2) {
    const int y = top + threadIdx.y * goodRows + threadIdx.x - (task.tapsY - 1) / 2;
    sourceRows[threadIdx.y][threadIdx.x] = resolve(y, task.height, task.boundary);
  }
  const int fromX = resolve<int>(left + threadIdx.x - (task.tapsX - 1) / 2, task.width, task.boundary);
  const float* const column = task.source + origin + fromX * task.parts;
  const auto load = [&](int y) { return fromX < 0 || y < 0 ? 0 : column[std::int64_t{y} * pitch]; };
  __syncthreads();
  Complex<float> values[perThread];
  UNROLL
  for (int j = 0; j < perThread; ++j)
    values[j] = {load(sourceRows[0][Tile::rowOf(j)]), load(sourceRows[1][Tile::rowOf(j)])};

  tile.transform(values);
  // The inverse is the forward transform between two conjugations.
  UNROLL
  for (int j = 0; j < perThread; ++j) {
    const Complex<float> product = values[j] * task.kernelSpectrum[Tile::rowOf(j) * side + threadIdx.x];
    values[j] = {product.re, -product.im};
  }
  tile.transform(values);

  // The first taps - 1 columns and rows have wrapped around the tile, and are discarded.
  const int x = left + threadIdx.x - (task.tapsX - 1);
  if (x < left || x >= task.width) return;
  float* const results = task.result + origin + x * task.parts;
  UNROLL
  for (int j = 0; j < perThread; ++j) {
    const int y = top + Tile::rowOf(j) - (task.tapsY - 1);
    if (y >= top && y < task.height) results[std::int64_t{y} * pitch] = values[j].re;
    if (y >= top && y + goodRows < task.height) results[std::int64_t{y + goodRows} * pitch] = -values[j].im;
  }
}

}  // namespace inventor_cuda::algorithms
