#include "inventor_cuda/segment/Survey.h"

#include <algorithm>

namespace inventor_cuda {
namespace {

/// Its result has an unused sample for each slab, so the planner cuts it between slabs and counts its memory.
struct VisitSlabs final : dataflow::Operation {
  VisitSlabs(const Slabs& cut, std::function<std::size_t(const Dimensions&)> work, SlabVisitor visitor)
      : slabs(cut), workBytesOf(std::move(work)), visit(std::move(visitor)) {}

  dataflow::Reach reach() const override { return dataflow::Reach::none(); }
  Box inputBox(std::size_t /*index*/, const Layout& /*input*/, const Box& box) const override {
    return slabs.boxOf(box.origin[2], box.size[2]);
  }
  std::size_t workBytes(const Layout& output) const override {
    return workBytesOf(slabs.boxOf(0, output.dimensions[2]).size);
  }
  void run(const dataflow::Tile& tile) const override {
    visit(tile.stream, tile.inputs, tile.box.origin[2], tile.box.size[2]);
  }

  Slabs slabs;
  std::function<std::size_t(const Dimensions&)> workBytesOf;
  SlabVisitor visit;
};

}  // namespace

Box Slabs::boxOf(std::int64_t first, std::int64_t slabs) const {
  Box box{{}, whole};
  box.origin[axis] = std::max<std::int64_t>(first * thickness - 1, 0);
  box.size[axis] = std::min((first + slabs) * thickness, whole[axis]) - box.origin[axis];
  return box;
}

void survey(const dataflow::NodeState& blamed, const std::vector<dataflow::StepPtr>& inputs, const Slabs& slabs,
            const std::function<std::size_t(const Dimensions&)>& workBytes, const SlabVisitor& visit) {
  if (inputs[0]->layout.sampleCount() == 0) return;
  const TemporaryNodeState nodeState(blamed);
  const auto step =
      dataflow::Step::of(std::make_shared<VisitSlabs>(slabs, workBytes, visit), dataflow::Key::unique(), inputs,
                         {ElementType::UINT8, {1, 1, slabs.count()}}, inputs[0]->context, nodeState.get());
  step->isRepeatable = false;
  dataflow::Request().forEachPart(*step, step->layout.box(), [](const auto&... /*unused*/) {});
}

}  // namespace inventor_cuda
