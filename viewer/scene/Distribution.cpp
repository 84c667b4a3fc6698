#include "scene/Distribution.h"

#include <inventor_cuda/SoCudaConvert.h>
#include <inventor_cuda/SoCudaExtract.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "Failure.h"
#include "scene/Ref.h"

namespace viewer {
namespace {

SbVec3i32 thinningOf(const inventor_cuda::Dimensions& size) {
  constexpr std::int64_t mostSamples = 1 << 18;
  inventor_cuda::Dimensions step{1, 1, 1};
  const auto countAlong = [&](int axis) { return (size[axis] + step[axis] - 1) / step[axis]; };
  while (countAlong(0) * countAlong(1) * countAlong(2) > mostSamples) {
    // Odd steps do not keep to one phase of a pattern that alternates.
    step[std::ranges::max({0, 1, 2}, {}, countAlong)] += 2;
  }
  return {static_cast<int>(step[0]), static_cast<int>(step[1]), static_cast<int>(step[2])};
}

}  // namespace

Distribution::Distribution(SoCudaNode& array, int component) {
  const std::optional<inventor_cuda::ConstArrayView> whole = array.getOutput();
  if (!whole) throw ReportedFailure();
  if (whole->layout.sampleCount() == 0) return;
  auto* selection = new SoCudaExtract;
  selection->input = &array;
  selection->step = thinningOf(whole->layout.dimensions);
  const Ref<SoCudaConvert> floats(new SoCudaConvert);
  floats->input = selection;
  const std::size_t parts = isComplex(whole->layout.type) ? 2 : 1;
  floats->type = parts == 2 ? SoCudaNode::COMPLEX_FLOAT : SoCudaNode::FLOAT;
  const std::optional<inventor_cuda::ConstArrayView> output = floats->getOutput();
  std::vector<float> numbers(output ? output->layout.elementCount() * parts : 0);
  if (!floats->copyToHost(numbers.data(), numbers.size() * sizeof(float))) throw ReportedFailure();

  for (std::size_t index = component * parts; index < numbers.size(); index += whole->layout.components * parts) {
    const float value = parts == 2 ? std::hypot(numbers[index], numbers[index + 1]) : numbers[index];
    if (std::isfinite(value)) values_.push_back(value);
  }
  std::ranges::sort(values_);
}

float Distribution::quantile(double share) const {
  return values_[std::lround(share * static_cast<double>(values_.size() - 1))];
}

double Distribution::shareUpTo(float value) const {
  return static_cast<double>(std::ranges::upper_bound(values_, value) - values_.begin()) /
         static_cast<double>(values_.size());
}

Distribution Distribution::above(float value) const {
  Distribution rest;
  rest.values_.assign(std::ranges::upper_bound(values_, value), values_.end());
  return rest;
}

float Distribution::threshold() const {
  const auto tamed = [low = quantile(0.001), high = quantile(0.999)](float value) -> double {
    return low < high ? std::clamp(value, low, high) : value;
  };
  const double total = std::transform_reduce(values_.begin(), values_.end(), 0.0, std::plus(), tamed);
  const auto count = static_cast<double>(values_.size());
  float best = values_.front();
  double widest = 0;
  double sum = 0;
  for (std::size_t below = 1; below < values_.size(); ++below) {
    sum += tamed(values_[below - 1]);
    if (values_[below] == values_[below - 1]) continue;
    const auto lower = static_cast<double>(below);
    const double gap = (total - sum) / (count - lower) - sum / lower;
    if (const double spread = lower * (count - lower) * gap * gap; spread > widest) {
      widest = spread;
      best = values_[below - 1];
    }
  }
  return best;
}

}  // namespace viewer
