#include <Inventor/nodes/SoMatrixTransform.h>
#include <inventor_cuda/SoCudaSlice.h>
#include <inventor_cuda/toolkit/views/DataViews.h>
#include <inventor_cuda/toolkit/views/Distribution.h>

#include <algorithm>
#include <cmath>

namespace inventor_cuda::toolkit {
namespace {

/// Amplitudes swing about 0 and are clipped, since a few strong ones would leave the rest pale.
void chooseLook(const DataFile& file) {
  SoCudaColorMap& map = file.colorMap;
  const Distribution values{Selection(file.node)};
  if (!values.varies()) return;
  const double low = values.quantile(0.01);
  const double high = values.quantile(0.99);
  const bool swings = values.quantile(0) < 0;
  const double clip = std::max(std::abs(low), std::abs(high));
  if (map.range.isDefault() && map.scale.isDefault())
    map.range.setExact(swings ? Range{-clip, clip} : Range{low, high});
  if (map.map.isDefault()) map.map = swings ? SoCudaColorMap::SEISMIC : SoCudaColorMap::VIRIDIS;
}

/// Seconds and line numbers have no natural aspect ratio, so each trace gets the same room, and time runs down z.
SbMatrix standingUpright(const Layout& layout) {
  const auto [samples, first, second] = layout.dimensions;
  const float fall = 0.7F * static_cast<float>(std::max(first, second)) / static_cast<float>(samples);
  return toWorldOf(layout).inverse() * SbMatrix(0, 0, -fall, 0, 1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 0, 1);
}

}  // namespace

Framing addSeismicView(const DataFile& file) {
  chooseLook(file);
  if (!isVolume(file.layout) || file.isNamed("section")) return addSectionView(file);
  add<SoMatrixTransform>(file.scene).matrix = standingUpright(file.layout);
  const auto addSlice = [&](const char* name, SoCudaSlice::Axis axis) -> SoCudaSlice& {
    auto& slice = add<SoCudaSlice>(file.scene, name);
    slice.input = &file.node;
    slice.colorMap = &file.colorMap;
    slice.axis = axis;
    return slice;
  };
  // The world's z is the inline number.
  const bool isSortedByInline = file.layout.matrix[2][2] != 0;
  addSlice("inline", isSortedByInline ? SoCudaSlice::Z : SoCudaSlice::Y);
  addSlice("crossline", isSortedByInline ? SoCudaSlice::Y : SoCudaSlice::Z);
  addSlice("time", SoCudaSlice::X).index = static_cast<int>(file.layout.dimensions[0] * 3 / 4);
  file.offerLegend("Amplitude");
  return {viewWithZUp(30, 25)};
}

}  // namespace inventor_cuda::toolkit
