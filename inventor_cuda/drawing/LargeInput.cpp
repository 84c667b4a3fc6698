#include "inventor_cuda/drawing/LargeInput.h"

#include "inventor_cuda/dataflow/Summaries.h"
#include "inventor_cuda/drawing/Samples.h"

namespace inventor_cuda {

Array& LargeInput::standInFor(dataflow::StepPtr step) {
  step_ = std::move(step);
  standIn_.standIn(*step_->context, step_->layout, step_->key.shortened(),
                   [this] { return dataflow::boundsOf(*pyramid_.surveyOf(step_)); });
  return standIn_;
}

ConstArrayView LargeInput::read(const Box& box) {
  Layout layout = step_->layout.sized(box.size);
  for (int axis = 0; axis < 3; ++axis) {
    for (auto& row : layout.matrix) row[3] += row[axis] * static_cast<double>(box.origin[axis]);
  }
  void* const memory = memory_.reserve(*step_->context, layout.byteCount());
  dataflow::Request().copyBoxTo(memory, *step_, box);
  return {memory, layout};
}

SoCudaDetail* readDetail(const dataflow::Step& step, std::int64_t sample) {
  const Dimensions& size = step.layout.dimensions;
  const Box one{{sample % size[0], sample / size[0] % size[1], sample / size[0] / size[1]}, {1, 1, 1}};
  SoCudaDetail* detail = nullptr;
  dataflow::Request().forEachPart(step, one, [&](const dataflow::Part& part, auto... /*unused*/) {
    detail = detailOf(step.context->stream(), part.view, 0, one.origin);
  });
  return detail;
}

}  // namespace inventor_cuda
