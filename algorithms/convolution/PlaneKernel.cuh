#pragma once

#include <cuda_pipeline_primitives.h>

#include <optional>

#include "algorithms/convolution/Correlate.h"
#include "algorithms/convolution/Slide.cuh"
#include "algorithms/core/Elements.h"
#include "algorithms/core/Launch.cuh"

namespace inventor_cuda::algorithms {

inline constexpr int mostPlaneThreads = 512;

/// A line of taps along x and one along y, in one pass over the memory. A block loads a tile with its margins, slides
/// along x with a lane for each row, and slides along y with a lane for each column.
template <class Real>
struct PlaneCorrelation {
  static constexpr int places = 64 / sizeof(Real);
  static constexpr int tileHeight = 4 * places;

  __host__ __device__ int rows() const { return tileHeight + tapsY - 1; }
  /// Counted in real numbers and not in samples, as are pitch() and resultColumns().
  __host__ __device__ int columns() const { return (tileWidth + tapsX - 1) * parts; }
  /// Odd, so that the lanes of either slide lie in different banks.
  __host__ __device__ int pitch() const { return columns() | 1; }
  __host__ __device__ int resultColumns() const { return tileWidth * parts; }
  __host__ __device__ int slidesAlongX() const { return rows() * resultColumns() / places; }

  __device__ void loadColumn(Real* to, std::int64_t element, int firstRow, int rowStep, int top) const {
    const int count = (rows() - firstRow + rowStep - 1) / rowStep;
    const std::int64_t rowStride = std::int64_t{width} * parts;
    const int toStep = rowStep * pitch();
    const bool isReady = source.type == (sizeof(Real) == sizeof(float) ? ElementType::FLOAT : ElementType::DOUBLE);
    const Real* from = static_cast<const Real*>(source.data) + element;
    if (element >= 0 && isReady && top >= 0 && top + rows() <= height) {
      from += (top + firstRow) * rowStride;
      for (int row = 0; row < count; ++row, to += toStep, from += rowStep * rowStride)
        __pipeline_memcpy_async(to, from, sizeof(Real));
      return;
    }
#pragma unroll 4
    for (int row = 0; row < count; ++row, to += toStep) {
      const int fromY = resolve(top + firstRow + row * rowStep, height, boundary);
      if (element < 0 || fromY < 0) {
        *to = 0;
      } else if (isReady) {
        __pipeline_memcpy_async(to, from + fromY * rowStride, sizeof(Real));
      } else {
        *to = source.as<Real>(element + fromY * rowStride);
      }
    }
  }

  __device__ void load(Real* tile, int left, int top, std::int64_t planeStart) const {
    const int rowStep = max(static_cast<int>(blockDim.x) / columns(), 1);
    for (int task = threadIdx.x; task < columns() * rowStep; task += blockDim.x) {
      const int column = task % columns();
      const int row = task / columns();
      const int fromX = resolve(left + column / parts, width, boundary);
      loadColumn(tile + row * pitch() + column,
                 fromX < 0 ? -1 : planeStart + std::int64_t{fromX} * parts + column % parts, row, rowStep, top);
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
  }

  /// Each thread has one slide at the most, so the results can wait in registers and then replace the values.
  __device__ void filterRows(Real* tile) const {
    const bool isBusy = static_cast<int>(threadIdx.x) < slidesAlongX();
    const int strip = threadIdx.x / rows();
    Real* const first = tile + threadIdx.x % rows() * pitch() + strip / parts * places * parts + strip % parts;
    Real sums[places] = {};
    if (isBusy) slide(sums, tapsX, Strided<Real, int>{first, parts}, Strided<Real, int>{weightsX, 1});
    __syncthreads();
    UNROLL
    for (int place = 0; place < places; ++place) {
      if (isBusy) first[place * parts] = sums[place];
    }
  }

  __device__ void filterColumns(const Real* tile, int left, int top, std::int64_t planeStart) const {
    const int column = threadIdx.x % resultColumns();
    const int row = threadIdx.x / resultColumns() * places;
    const std::int64_t rowStride = std::int64_t{width} * parts;
    const std::int64_t element = std::int64_t{left} * parts + column;
    const int count = height - top - row;
    if (row >= tileHeight || element >= rowStride || count <= 0) return;
    Real sums[places] = {};
    if (weightsY) {
      slide(sums, tapsY, Strided<Real, int>{tile + row * pitch() + column, pitch()}, Strided<Real, int>{weightsY, 1});
    } else {
      UNROLL
      for (int place = 0; place < places; ++place) sums[place] = tile[(row + place) * pitch() + column];
    }
    Real* to = result + planeStart + (top + row) * rowStride + element;
    UNROLL
    for (int place = 0; place < places; ++place, to += rowStride) {
      if (place < count) *to = sums[place];
    }
  }

  ElementReader source;
  Real* result;
  const Real* weightsX;
  const Real* weightsY;  ///< May be null.
  int width;
  int height;
  int parts;
  int tileWidth;
  int tapsX;
  int tapsY;
  int beforeX;
  int beforeY;
  Boundary boundary;
};

template <class Real, bool hasOnePart>
__global__ void __launch_bounds__(mostPlaneThreads) planeKernel(uint3 firstBlock, PlaneCorrelation<Real> plane) {
  extern __shared__ double sharedMemory[];
  auto* const tile = reinterpret_cast<Real*>(sharedMemory);
  // As compile-time constants, these let most address arithmetic fold into the instructions' immediate offsets.
  if (hasOnePart) plane.parts = 1;
  if (hasOnePart) plane.tileWidth = 4 * plane.places;
  const int left = (firstBlock.x + blockIdx.x) * plane.tileWidth;
  const int top = (firstBlock.y + blockIdx.y) * plane.tileHeight;
  const std::int64_t planeStart = std::int64_t{firstBlock.z + blockIdx.z} * plane.height * plane.width * plane.parts;
  plane.load(tile, left - plane.beforeX, top - plane.beforeY, planeStart);
  __syncthreads();
  plane.filterRows(tile);
  __syncthreads();
  plane.filterColumns(tile, left, top, planeStart);
}

/// Returns nothing if the taps need too large a tile, or if the array would leave most of a tile empty.
template <class Real>
std::optional<PlaneCorrelation<Real>> planeCorrelationFor(const ConstArrayView& source, const Taps& alongX,
                                                          const Taps& alongY, Boundary boundary) {
  using Plane = PlaneCorrelation<Real>;
  const auto [width, height, depth] = source.layout.dimensions;
  const int parts = partsPerSample(source.layout);
  if (!alongX.weights || width > 1 << 29 || width * parts < Plane::places || height < Plane::places ||
      height > maxBlocksYZ * Plane::tileHeight || depth > maxBlocksYZ ||
      greaterOf(alongX.count(), alongY.count()) > 1024)
    return std::nullopt;
  const Plane plane{ElementReader({source.data, source.layout.as(partTypeOf(source.layout.type))}),
                    nullptr,
                    static_cast<const Real*>(alongX.weights),
                    static_cast<const Real*>(alongY.weights),
                    static_cast<int>(width),
                    static_cast<int>(height),
                    parts,
                    Plane::places * greaterOf(4 / parts, 1),
                    static_cast<int>(alongX.count()),
                    static_cast<int>(alongY.count()),
                    static_cast<int>(alongX.before[0]),
                    static_cast<int>(alongY.before[1]),
                    boundary};
  const bool fits =
      plane.slidesAlongX() <= mostPlaneThreads && plane.rows() * plane.pitch() * sizeof(Real) <= maxSharedBytes;
  return fits ? std::optional(plane) : std::nullopt;
}

template <class Real>
void correlatePlanesOnCuda(Stream stream, PlaneCorrelation<Real> plane, const ArrayView& result) {
  plane.result = static_cast<Real*>(result.data);
  const dim3 blocks(divideRoundingUp(plane.width, plane.tileWidth), divideRoundingUp(plane.height, plane.tileHeight),
                    result.layout.dimensions[2]);
  const double instructions = plane.rows() * plane.tileWidth * plane.parts * (plane.tapsX + plane.tapsY) *
                              (1 + arithmeticCost(stream.device(), sizeof(Real) == 8));
  launchInPieces(stream, plane.parts == 1 ? planeKernel<Real, true> : planeKernel<Real, false>, blocks,
                 divideRoundingUp(plane.slidesAlongX(), threadsPerWarp) * threadsPerWarp,
                 plane.rows() * plane.pitch() * sizeof(Real), instructions, plane);
}

}  // namespace inventor_cuda::algorithms
