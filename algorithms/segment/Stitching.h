#pragma once

#include <span>
#include <vector>

#include "algorithms/segment/Components.h"

namespace inventor_cuda::algorithms {

/// Gives the objects of a mask's slabs their numbers in the whole mask. Each slab starts with the last slice of the
/// slab before, so both have the same runs there. Each object of each slab takes up to 8 bytes on the host.
class Stitching {
 public:
  explicit Stitching(const ObjectRule& rule) : rule_(rule) {}

  /// The slabs come in order. `weights` is empty if the rule keeps all. Throws if there are too many to number.
  void add(std::uint32_t count, std::span<const std::uint32_t> objectsOfFirstSlice,
           std::vector<std::uint32_t> objectsOfLastSlice, std::span<const std::uint32_t> weights);
  void finish();

  std::span<const std::uint32_t> numbersOf(std::size_t slab) const {
    return std::span(numbers_).subspan(starts_[slab], starts_[slab + 1] - starts_[slab]);
  }

 private:
  ObjectRule rule_;
  std::vector<std::size_t> starts_{0};
  std::vector<std::uint32_t> numbers_;  ///< Until finish(), these are the objects' union-find parents.
  std::vector<std::uint32_t> weights_;
  std::vector<std::uint32_t> lastSlice_;
};

}  // namespace inventor_cuda::algorithms
