#pragma once

#include "inventor_cuda/core/Memo.h"

class SoCudaDetail;

namespace inventor_cuda {

/// A shape's input that is read a box at a time, and never held whole. Its calls throw as a dataflow::Request's do.
class LargeInput {
 public:
  /// The result has the step's layout and bounds, and no samples. A very large step's bounds come from its overview.
  Array& standInFor(dataflow::StepPtr step);

  /// The view's matrix keeps the box at its place in the world. The view is valid until the next read.
  ConstArrayView read(const Box& box);
  /// An unchanged shape may have been given an equal step that belongs to other nodes.
  void follow(dataflow::StepPtr step) { step_ = std::move(step); }

 private:
  dataflow::StepPtr step_;
  dataflow::Pyramid pyramid_{nullptr};
  Array standIn_;
  Buffer memory_;
};

/// Reads one sample for a pick. `sample` is a linear index into the array.
SoCudaDetail* readDetail(const dataflow::Step& step, std::int64_t sample);

}  // namespace inventor_cuda
