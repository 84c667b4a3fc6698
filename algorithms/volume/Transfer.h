#pragma once

#include <functional>
#include <vector>

#include "algorithms/core/QuickMath.h"
#include "algorithms/mesh/Vectors.h"
#include "interop/Buffer.h"

namespace inventor_cuda::algorithms {

/// Bin `n` is centred on the level n / (transferBins - 1). The first and the last bin extend to infinity.
inline constexpr int transferBins = 1024;

/// Density is optical depth for each unit of thickness, and moment is density times place. Each sum covers the bins
/// before this one.
struct alignas(16) DensityBin {
  float densitySum;
  float density;
  float momentSum;
  float moment;
};

struct alignas(16) ColorBin {
  Float3 color;
  int visibleBefore;  ///< The bins before this one that have a density.
};

/// A level with the integrals up to it.
struct TransferPoint {
  float place;  ///< In bins.
  float density;
  float densitySum;
  float momentSum;
};

/// The mean density between two levels, if the level changes linearly. A thin peak of opacity between them counts in
/// full, whatever the step.
struct TransferSpan {
  PORTABLE TransferSpan(const TransferPoint& from, const TransferPoint& to) {
    const float width = to.place - from.place;
    const float sum = to.densitySum - from.densitySum;
    // A difference of nearly equal sums would be rounding noise. NaN takes the other branch, and stays NaN.
    const bool isNarrow = std::abs(width) < 1;
    density = isNarrow ? (from.density + to.density) / 2 : quickQuotient(sum, width);
    place = isNarrow ? (from.place + to.place) / 2
                     : quickLesser(quickGreater(quickLesser(from.place, to.place),
                                                quickQuotient(to.momentSum - from.momentSum, sum)),
                                   quickGreater(from.place, to.place));
  }

  float density;
  float place;  ///< Weighted by density.
};

struct TransferTable {
  static PORTABLE float placeOf(float level) { return level * (transferBins - 1) + 0.5F; }
  static PORTABLE int binAt(float place) { return static_cast<int>(clamped<float>(place, 0, transferBins - 1)); }

  PORTABLE TransferPoint pointAt(float place) const {
    const int index = binAt(place);
    const DensityBin bin = densities[index];
    const float within = place - static_cast<float>(index);
    return {place, bin.density, bin.densitySum + within * bin.density, bin.momentSum + within * bin.moment};
  }

  PORTABLE Float3 colorAt(float place) const {
    const ColorBin bin = colors[binAt(place)];
    return bin.color;
  }

  PORTABLE bool showsAny(float leastLevel, float mostLevel) const {
    const int last = binAt(placeOf(mostLevel));
    return leastLevel <= mostLevel && (densities[last].density > 0 ||
                                       colors[last].visibleBefore > colors[binAt(placeOf(leastLevel))].visibleBefore);
  }

  const DensityBin* densities = nullptr;
  const ColorBin* colors = nullptr;
};

/// Colour and opacity by level, integrated beforehand.
class Transfer {
 public:
  struct Look {
    Float3 color;
    float opacity;  ///< Of one unit of thickness.
  };

  /// `lookAt` is asked for levels from 0 to 1.
  void set(Stream stream, const std::function<Look(float)>& lookAt);

  const TransferTable& onDevice() const { return onDevice_; }
  TransferTable onHost() const { return {densities_.data(), colors_.data()}; }

 private:
  std::vector<DensityBin> densities_;
  std::vector<ColorBin> colors_;
  Buffer densityMemory_;
  Buffer colorMemory_;
  TransferTable onDevice_;
};

}  // namespace inventor_cuda::algorithms
