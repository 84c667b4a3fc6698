#include "inventor_cuda/drawing/LargeInput.h"

#include <algorithm>

#include "interop/Boxes.h"
#include "inventor_cuda/dataflow/Summaries.h"

namespace inventor_cuda {

Array& LargeInput::standInFor(dataflow::StepPtr step) {
  step_ = std::move(step);
  standIn_.standIn(*step_->context, step_->layout, step_->key.shortened(),
                   [this] { return dataflow::boundsOf(*step_); });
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

void LargeInput::forEachSlab(std::int64_t multiple, std::size_t reservedBytes,
                             const std::function<void(const ConstArrayView&, std::int64_t)>& visit) {
  const Layout& layout = step_->layout;
  const auto [width, height, depth] = layout.dimensions;
  const std::size_t room = dataflow::Request().roomBeside(*step_);
  const std::size_t bytes = std::min<std::size_t>((room - std::min(room, reservedBytes)) / 4, 1 << 30);
  const auto runs = static_cast<std::int64_t>(bytes / layout.sized({width, height, multiple}).byteCount());
  forEachPart(layout.box(), {width, height, std::max<std::int64_t>(runs, 1) * multiple},
              [&](const Box& slab) { visit(read(slab), slab.origin[2]); });
  memory_.release();
}

}  // namespace inventor_cuda
