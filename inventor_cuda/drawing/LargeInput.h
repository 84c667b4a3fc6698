#pragma once

#include "inventor_cuda/core/Memo.h"

class SoCudaDetail;

namespace inventor_cuda {

/// A shape's input that is read a box at a time, and never held whole. Its calls throw as a dataflow::Request's do.
class LargeInput {
 public:
  /// The result has the step's layout and bounds, and no samples. The bounds of a very large one are those of its
  /// overview.
  Array& standInFor(dataflow::StepPtr step);

  /// Its matrix leaves it in its place. It is valid until the next read.
  ConstArrayView read(const Box& box);
  /// A shape that has not changed may have been given an equal step of other nodes.
  void follow(dataflow::StepPtr step) { step_ = std::move(step); }

 private:
  dataflow::StepPtr step_;
  dataflow::Pyramid pyramid_{nullptr};
  Array standIn_;
  Buffer memory_;
};

/// For a pick. The sample is counted through the array.
SoCudaDetail* readDetail(const dataflow::Step& step, std::int64_t sample);

}  // namespace inventor_cuda
