#include "inventor_cuda/dataflow/Level.h"

#include <algorithm>

#include "algorithms/reduce/Shrink.h"

namespace inventor_cuda::dataflow {
namespace {

struct Shrink final : Operation {
  explicit Shrink(const Dimensions& samples) : stride(samples) {}

  Reach reach() const override { return Reach::none(); }
  Box inputBox(std::size_t /*index*/, const Layout& input, const Box& box) const override {
    Box read;
    for (int axis = 0; axis < 3; ++axis) {
      read.origin[axis] = box.origin[axis] * stride[axis];
      read.size[axis] = std::min(box.end(axis) * stride[axis], input.dimensions[axis]) - read.origin[axis];
    }
    return read;
  }
  void run(const Tile& tile) const override { algorithms::shrink(tile.stream, tile.input(), tile.output, stride); }

  Dimensions stride;
};

/// Each sample lies in the middle of its block.
Layout coarseLayoutOf(Layout layout, const Dimensions& stride) {
  for (int axis = 0; axis < 3; ++axis) {
    const auto factor = static_cast<double>(std::min(stride[axis], layout.dimensions[axis]));
    layout.dimensions[axis] = (layout.dimensions[axis] + stride[axis] - 1) / stride[axis];
    for (auto& row : layout.matrix) {
      row[3] += row[axis] * (factor - 1) / 2;
      row[axis] *= factor;
    }
  }
  return layout;
}

}  // namespace

Level::~Level() {
  claims_.clear();
  for (const std::shared_ptr<Site>& site : sites_) {
    cache_->release(*site);
    site->owner = nullptr;
  }
}

Dimensions Level::strideFor(const Layout& layout, std::int64_t samples) {
  constexpr std::int64_t shortestToHalve = 32;
  Dimensions stride{1, 1, 1};
  for (Layout coarse = layout; coarse.sampleCount() > samples; coarse = coarseLayoutOf(layout, stride)) {
    const auto rankOf = [&](int axis) {
      return std::pair(coarse.dimensions[axis] < shortestToHalve, coarse.spacing(axis));
    };
    const int finest = std::ranges::min({0, 1, 2}, {}, rankOf);
    if (rankOf(finest).first) break;
    stride[finest] *= 2;
  }
  return stride;
}

StepPtr Level::of(const StepPtr& step, const Dimensions& stride) {
  if (cache_->has(*step) || step->readsState || !step->operation->coarser(stride)) return nullptr;
  std::map<Key, StepPtr> done;
  StepPtr coarse = coarsen(step, stride, done);
  if (!coarse) return nullptr;
  std::vector<std::unique_ptr<Cache::Claim>> claims;
  claims.reserve(done.size());
  for (const auto& [key, one] : done) claims.push_back(std::make_unique<Cache::Claim>(*cache_, one));
  claims_ = std::move(claims);
  return coarse;
}

StepPtr Level::coarsen(const StepPtr& step, const Dimensions& stride, std::map<Key, StepPtr>& done) {
  if (const auto found = done.find(step->key); found != done.end()) return found->second;
  const auto make = [&](std::shared_ptr<const Operation> operation, std::vector<StepPtr> inputs) {
    if (sites_.size() == done.size()) sites_.push_back(std::make_shared<Site>(owner_, false));
    return Step::of(std::move(operation), Key().add(step->key, stride), std::move(inputs),
                    coarseLayoutOf(step->layout, stride), step->context, sites_[done.size()]);
  };
  const StepPtr shrunk = make(std::make_shared<Shrink>(stride), {step});
  const bool isAtHand = cache_->has(*step) || cache_->has(*shrunk);
  std::shared_ptr<const Operation> operation = isAtHand ? nullptr : step->operation->coarser(stride);
  if (!operation) {
    if (isComplex(step->layout.type) || (!isAtHand && !step->inputs.empty())) return nullptr;
    return done[step->key] = shrunk;
  }
  std::vector<StepPtr> inputs;
  for (const StepPtr& input : step->inputs) {
    if (!inputs.emplace_back(coarsen(input, stride, done))) return nullptr;
  }
  const StepPtr coarse = make(std::move(operation), std::move(inputs));
  return done[step->key] = coarse;
}

}  // namespace inventor_cuda::dataflow
