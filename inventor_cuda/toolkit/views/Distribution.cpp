#include <inventor_cuda/toolkit/views/Distribution.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace inventor_cuda::toolkit {

Distribution::Distribution(const Selection& samples, int component) {
  for (std::int64_t sample = 0; sample < samples.count(); ++sample) {
    if (const double value = samples.valueOf(sample, component); std::isfinite(value)) values_.push_back(value);
  }
  std::ranges::sort(values_);
}

double Distribution::quantile(double share) const {
  return values_[std::lround(share * static_cast<double>(values_.size() - 1))];
}

double Distribution::shareUpTo(double value) const {
  return static_cast<double>(std::ranges::upper_bound(values_, value) - values_.begin()) /
         static_cast<double>(values_.size());
}

Distribution Distribution::above(double value) const {
  Distribution rest;
  rest.values_.assign(std::ranges::upper_bound(values_, value), values_.end());
  return rest;
}

Range Distribution::rangeWithoutOutliers(double share) const {
  // However few the values are, one of them may be an outlier.
  const double outer = std::max(share, values_.size() > 20 ? 1 / static_cast<double>(values_.size() - 1) : 0);
  const double low = quantile(outer);
  const double high = quantile(1 - outer);
  if (low == high) return {values_.front(), values_.back()};
  const double slack = (high - low) / 4;
  return {*std::ranges::lower_bound(values_, low - slack), *(std::ranges::upper_bound(values_, high + slack) - 1)};
}

double Distribution::threshold() const {
  const auto tamed = [low = quantile(0.001), high = quantile(0.999)](double value) {
    return low < high ? std::clamp(value, low, high) : value;
  };
  const double total = std::transform_reduce(values_.begin(), values_.end(), 0.0, std::plus(), tamed);
  const auto count = static_cast<double>(values_.size());
  double best = values_.front();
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

}  // namespace inventor_cuda::toolkit
