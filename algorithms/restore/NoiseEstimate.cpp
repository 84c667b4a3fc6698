#include <algorithm>
#include <cmath>
#include <vector>

#include "algorithms/core/Elements.h"
#include "algorithms/restore/Denoise.h"

namespace inventor_cuda::algorithms {

double estimateNoise(const ConstArrayView& box, int component) {
  std::vector<double> residuals;  // Each is scaled to have the standard deviation of the noise.
  const Dimensions& size = box.layout.dimensions;
  const Dimensions strides{1, size[0], size[0] * size[1]};
  const auto at = [&, reader = ElementReader(box)](std::int64_t sample) {
    return reader.as<double>(sample * box.layout.components + component);
  };
  for (std::int64_t sample = 0; sample < box.layout.sampleCount(); ++sample) {
    double sum = 0;
    int count = 0;
    int equal = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t place = sample / strides[axis] % size[axis];
      if (place == 0 || place == size[axis] - 1) continue;
      for (const double neighbour : {at(sample - strides[axis]), at(sample + strides[axis])}) {
        sum += at(sample) - neighbour;
        equal += neighbour == at(sample) ? 1 : 0;
        ++count;
      }
    }
    if (2 * equal < count && std::isfinite(sum)) residuals.push_back(std::abs(sum) / std::sqrt(count * (count + 1)));
  }
  // So few residuals come only from the edges in data that has no noise.
  if (4 * std::ssize(residuals) < box.layout.sampleCount() || residuals.empty()) return 0;
  const auto middle = residuals.begin() + std::ssize(residuals) / 2;
  std::ranges::nth_element(residuals, middle);
  constexpr double medianOfNormalMagnitudes = 0.6744897501960817;
  return *middle / medianOfNormalMagnitudes;
}

}  // namespace inventor_cuda::algorithms
