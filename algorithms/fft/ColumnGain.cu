#include <limits>

#include "algorithms/fft/ColumnGain.h"

#ifdef __CUDACC__
#include "algorithms/fft/ColumnKernel.cuh"

namespace inventor_cuda::algorithms {
namespace {

/// The lines along the last axis, in a spectrum as the library lays it out.
struct LibraryColumns : AdjacentColumns {
  __device__ ColumnPlace locate(int column, int position, std::int64_t member) const {
    return {column < count, column % width, column / width, (member * length + position) * count + column, count};
  }

  int axis;
  int length;
  int width;  ///< Of the spectrum.
  int count;  ///< In one member of the batch.
};

}  // namespace

std::optional<SpectralPasses> columnGainPasses(Stream stream, const FftShape& shape, const FilterResponse& response,
                                               SpectralWorkspace& workspace) {
  if (shape.isDoublePrecision || shape.rank < 2 || shape.batch > maxBlocksYZ) return std::nullopt;
  const std::int64_t length = shape.lengths[shape.rank - 1];
  const std::int64_t count = shape.spectrumCount() / shape.batch / length;
  const auto applyGainAlong = columnGainLaunch<LibraryColumns>(length);
  if (!applyGainAlong.fits(stream.device()) || count >= std::numeric_limits<int>::max() / 2) return std::nullopt;

  const LibraryColumns columns{
      {}, shape.rank - 1, static_cast<int>(length), static_cast<int>(shape.spectrumWidth()), static_cast<int>(count)};
  const auto multiply = [=](const void* spectrum, void* product) {
    applyGainAlong(stream, count, shape.batch, columns, static_cast<const Complex<float>*>(spectrum),
                   static_cast<Complex<float>*>(product), RadialGain<float>(shape, response));
  };
  return libraryPasses(stream, shape.withoutLastAxis(), multiply, workspace);
}

}  // namespace inventor_cuda::algorithms
#endif
