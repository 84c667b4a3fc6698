#pragma once

#include "inventor_cuda/core/Memo.h"

namespace inventor_cuda {

/// A shape's input that is read a box at a time, and never held whole. Its calls throw as a dataflow::Request's do.
class LargeInput {
 public:
  /// The result has the step's layout and bounds, and no samples.
  Array& standInFor(dataflow::StepPtr step);
  bool isStandIn(const Array& array) const { return &array == &standIn_; }

  /// Its matrix leaves it in its place. It is valid until the next read.
  ConstArrayView read(const Box& box);
  /// Gives the slices in runs whose length is a multiple of `multiple`, and leaves `reservedBytes` of the budget alone.
  void forEachSlab(std::int64_t multiple, std::size_t reservedBytes,
                   const std::function<void(const ConstArrayView& slab, std::int64_t firstSlice)>& visit);

  /// A shape that has not changed may have been given an equal step of other nodes.
  void follow(dataflow::StepPtr step) { step_ = std::move(step); }

 private:
  dataflow::StepPtr step_;
  Array standIn_;
  Buffer memory_;
};

}  // namespace inventor_cuda
