#include <inventor_cuda/SoCpuBufferObject.h>
#include <inventor_cuda/SoCudaConvert.h>
#include <inventor_cuda/SoCudaExtract.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/views/Distribution.h>
#include <inventor_cuda/toolkit/views/Layouts.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace inventor_cuda::toolkit {
namespace {

SbVec3i32 thinningOf(const Dimensions& size, bool keepsRows) {
  constexpr std::int64_t mostSamples = 1 << 18;
  Dimensions step{1, 1, 1};
  const auto countAlong = [&](int axis) { return (size[axis] + step[axis] - 1) / step[axis]; };
  while (countAlong(0) * countAlong(1) * countAlong(2) > mostSamples) {
    // Odd steps sample both phases of an alternating pattern.
    const bool hasOneRow = countAlong(1) * countAlong(2) == 1;
    step[std::ranges::max({keepsRows && !hasOneRow ? 1 : 0, 1, 2}, {}, countAlong)] += 2;
  }
  return {static_cast<int>(step[0]), static_cast<int>(step[1]), static_cast<int>(step[2])};
}

}  // namespace

Overview::Overview(SoCudaNode& array, std::optional<SoCudaNode::HostCopy> copy)
    : array_(&array), copy_(std::move(copy)) {
  if (!copy_) return;
  auto* buffer = new SoCpuBufferObject;
  buffer_ = Ref<SoCudaNode>(buffer);
  const Layout& layout = copy_->layout;
  const auto [width, height, depth] = layout.dimensions;
  buffer->type = static_cast<int>(layout.type);
  buffer->components = layout.components;
  buffer->dimensions.setValue(static_cast<int>(width), static_cast<int>(height), static_cast<int>(depth));
  std::array<double, 16> numbers{};
  for (int index = 0; index < 16; ++index) numbers[index] = layout.matrix[index % 4][index / 4];
  buffer->matrix.setExact(numbers);
  buffer->setBuffer(copy_->bytes.data(), copy_->bytes.size());
}

Selection::Selection(SoCudaNode& array, Kind kind) {
  const Overview overview(array, kind == UNAVERAGED ? std::nullopt : array.copyOverview());
  // The overview is averaged, which would hide the differences between neighbours.
  const bool takesMiddle = kind == ROWS && overview.isCoarse();
  SoCudaNode& source = takesMiddle ? array : overview.node();
  const std::optional<Layout> whole = source.getError() ? std::nullopt : source.getLayout();
  if (!whole) throw ReportedFailure();
  if (whole->sampleCount() == 0) return;
  auto* thinned = new SoCudaExtract;
  thinned->input = &source;
  if (takesMiddle) {
    const SbVec3i32 all = indexOf(*whole, whole->sampleCount() - 1) + SbVec3i32(1, 1, 1);
    const SbVec3i32 size(std::min(all[0], 256), std::min(all[1], all[2] > 1 ? 64 : 256), std::min(all[2], 4));
    thinned->origin = (all - size) / 2;
    thinned->size = size;
  } else {
    thinned->step = thinningOf(whole->dimensions, kind == ROWS);
  }
  const Ref<SoCudaConvert> numbers(new SoCudaConvert);
  numbers->input = thinned;
  numbers->type = isComplex(whole->type) ? SoCudaNode::COMPLEX_DOUBLE : SoCudaNode::DOUBLE;
  const std::optional<ConstArrayView> output = numbers->getOutput();
  if (!output) throw ReportedFailure();
  layout_ = output->layout;
  numbers_.resize(layout_.byteCount() / sizeof(double));
  if (!numbers->copyToHost(numbers_.data(), layout_.byteCount())) throw ReportedFailure();
}

double Selection::valueOf(std::int64_t sample, int component) const {
  const std::int64_t element = sample * layout_.components + component;
  return isComplex(layout_.type) ? std::hypot(numbers_[2 * element], numbers_[2 * element + 1]) : numbers_[element];
}

std::vector<SbVec3d> Selection::vectors() const {
  std::vector<SbVec3d> all(count(), SbVec3d(0, 0, 0));
  for (std::int64_t sample = 0; sample < count(); ++sample) {
    for (int axis = 0; axis < std::min(layout_.components, 3); ++axis) all[sample][axis] = valueOf(sample, axis);
  }
  return all;
}

SbVec3d Selection::placeOf(std::int64_t sample) const {
  const SbVec3d at(indexOf(layout_, sample));
  return placeIn(layout_, {at[0], at[1], at[2]});
}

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
