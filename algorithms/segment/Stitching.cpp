#include "algorithms/segment/Stitching.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "algorithms/segment/Forest.h"
#include "interop/Error.h"

namespace inventor_cuda::algorithms {

void Stitching::add(std::uint32_t count, std::span<const std::uint32_t> objectsOfFirstSlice,
                    std::vector<std::uint32_t> objectsOfLastSlice, std::span<const std::uint32_t> weights) {
  const auto start = static_cast<std::uint32_t>(numbers_.size());
  if (count > UINT32_MAX - start)
    throw Error(fmt::format("the slabs of its mask have more than {} objects, which UINT32 cannot number", UINT32_MAX));
  if (objectsOfFirstSlice.size() != lastSlice_.size()) throw Error("its mask has changed while it was read");
  numbers_.resize(start + count);
  std::iota(numbers_.begin() + start, numbers_.end(), start);
  weights_.insert(weights_.end(), weights.begin(), weights.end());
  starts_.push_back(numbers_.size());
  for (std::size_t run = 0; run < lastSlice_.size(); ++run)
    joinTrees(numbers_.data(), lastSlice_[run], start + objectsOfFirstSlice[run] - 1);
  lastSlice_ = std::move(objectsOfLastSlice);
  for (std::uint32_t& object : lastSlice_) object += start - 1;
}

void Stitching::finish() {
  // A parent comes before its children.
  for (std::size_t object = weights_.size(); object-- > 0;) {
    if (numbers_[object] == object) continue;
    std::uint32_t& sum = weights_[numbers_[object]];
    const std::uint32_t own = weights_[object];
    sum = std::max(sum, own) >= ObjectRule::onBorder ? ObjectRule::onBorder : std::min(sum + own, rule_.minSize);
  }
  std::uint32_t last = 0;
  for (std::size_t object = 0; object < numbers_.size(); ++object) {
    const std::uint32_t parent = numbers_[object];
    const bool isKept = weights_.empty() || rule_.keeps(weights_[object]);
    numbers_[object] = parent != object ? numbers_[parent] : isKept ? ++last : 0;
  }
  weights_ = {};
}

}  // namespace inventor_cuda::algorithms
