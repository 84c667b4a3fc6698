#include "algorithms/fft/StripFilter.h"

#ifdef __CUDACC__
#include <algorithm>
#include <ranges>

#include "algorithms/fft/ColumnKernel.cuh"
#include "algorithms/fft/RowKernel.cuh"

namespace inventor_cuda::algorithms {
namespace {

/// Of x and y. A shorter row has too few threads for BlockFft::mirror(), and a longer column too many for a block.
constexpr int shortestSide = 256;
constexpr int longestSide = 8192;

/// The lines along y. Each plane is a member of the batch.
struct ColumnsInStrips {
  static constexpr int axis = 1;
  static constexpr int shortest = shortestSide;
  static constexpr int longest = longestSide;
  /// Half a strip is still whole sectors, and lets two blocks share a multiprocessor: one loads while one computes.
  static constexpr int perBlock(int length) { return Strips::columnsInStrip / (length > 2048 ? 2 : 1); }

  __device__ ColumnPlace locate(int x, int y, std::int64_t plane) const {
    return {x < strips.width, x, 0, plane * strips.planeSize + strips.indexOf(x, y), Strips::columnsInStrip};
  }

  Strips strips;
};

/// The lines along z, one for each index within a plane.
struct ColumnsThroughStrips : AdjacentColumns {
  static constexpr int axis = 2;

  __device__ ColumnPlace locate(int column, int z, std::int64_t volume) const {
    const int x = strips.xOf(column);
    return {x < strips.width, x, strips.yOf(column), (volume * depth + z) * strips.planeSize + column,
            strips.planeSize};
  }

  Strips strips;
  int depth;
};

auto fromRowsLaunch(std::int64_t length) {
  return launchForLength<shortestSide, longestSide>(
      length, [](auto constant) { return lineLaunchOf<RowBlock<constant>>(fromRowsKernel<RowBlock<constant>>); });
}

auto toRowsLaunch(std::int64_t length) {
  return launchForLength<shortestSide, longestSide>(
      length, [](auto constant) { return lineLaunchOf<RowBlock<constant>>(toRowsKernel<RowBlock<constant>>); });
}

/// Without the columns of which nothing passes.
Strips passingPartOf(Strips strips, const RadialGain<float>& gain) {
  const auto passes = [&](int x) { return !gain.isNegligibleFrom(gain.squared(x, 0)); };
  const auto columns = std::views::iota(1, strips.width);
  strips.width = 1 + static_cast<int>(std::ranges::partition_point(columns, passes) - columns.begin());
  return strips;
}

}  // namespace

std::optional<SpectralPasses> stripPasses(Stream stream, const FftShape& shape, const FilterResponse& response,
                                          SpectralWorkspace& workspace) {
  const auto [width, height, depth] = shape.lengths;
  const auto fromRows = fromRowsLaunch(width);
  const auto toRows = toRowsLaunch(width);
  const auto transformAlongY = columnTransformLaunch<ColumnsInStrips>(height);
  const auto gainAlongY = columnGainLaunch<ColumnsInStrips>(height);
  const auto gainAlongZ = columnGainLaunch<ColumnsThroughStrips>(depth);
  const DeviceProperties& device = stream.device();
  const bool isVolume = shape.rank == 3;
  const std::int64_t planes = depth * shape.batch;
  if (shape.isDoublePrecision || !shape.isReal() || planes > maxBlocksYZ || !fromRows.fits(device) ||
      !gainAlongY.fits(device) || (isVolume && !gainAlongZ.fits(device)))
    return std::nullopt;

  // What the library held for another shape.
  workspace.forward = {};
  workspace.inverse = {};
  workspace.work.release();

  Strips all{static_cast<int>(shape.spectrumWidth()), static_cast<int>(height)};
  all.planeSize = all.usedSize();
  const RadialGain<float> gain(shape, response);
  const Strips passing = passingPartOf(all, gain);
  auto* const spectrum = workspace.spectrum.reserveFor<Complex<float>>(stream.context(), planes * all.planeSize);
  auto* const product = workspace.product.reserveFor<Complex<float>>(stream.context(), planes * all.planeSize);

  const auto transform = [=](const void* values) {
    fromRows(stream, all.height / 2, planes, all, static_cast<const float*>(values), spectrum);
    if (isVolume) transformAlongY(stream, all.width, planes, {all}, spectrum, false);
  };
  const auto multiplyAndInvert = [=](void* values) {
    if (isVolume) {
      const ColumnsThroughStrips columns{{}, passing, static_cast<int>(shape.lengths[2])};
      gainAlongZ(stream, passing.usedSize(), shape.batch, columns, spectrum, product, gain);
      transformAlongY(stream, passing.width, planes, {passing}, product, true);
    } else {
      gainAlongY(stream, passing.width, planes, {passing}, spectrum, product, gain);
    }
    toRows(stream, passing.height / 2, planes, passing, product, static_cast<float*>(values));
  };
  return SpectralPasses{transform, multiplyAndInvert};
}

}  // namespace inventor_cuda::algorithms
#endif
