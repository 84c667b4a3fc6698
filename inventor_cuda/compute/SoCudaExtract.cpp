#include <inventor_cuda/SoCudaExtract.h>

#include <algorithm>

#include "algorithms/extract/Extract.h"
#include "interop/Text.h"
#include "inventor_cuda/compute/FilterFields.h"

using namespace inventor_cuda;

namespace {

struct Extract final : dataflow::Operation {
  Extract(const Dimensions& first, const Dimensions& stride) : origin(first), step(stride) {}

  auto values() const { return std::tie(origin, step); }
  dataflow::Reach reach() const override { return dataflow::Reach::none(); }
  Box inputBox(std::size_t /*index*/, const Layout& /*input*/, const Box& box) const override {
    Box read;
    for (int axis = 0; axis < 3; ++axis) {
      read.origin[axis] = origin[axis] + box.origin[axis] * step[axis];
      read.size[axis] = (box.size[axis] - 1) * step[axis] + 1;
    }
    return read;
  }
  bool takesLargerParts() const override { return true; }
  void run(const dataflow::Tile& tile) const override {
    Dimensions first = inputBox(0, {}, tile.box).origin;
    for (int axis = 0; axis < 3; ++axis) first[axis] -= tile.inputs[0].box.origin[axis];
    algorithms::extract(tile.stream, tile.input(), tile.output, first, step);
  }

  Dimensions origin;
  Dimensions step;
};

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaExtract, SoCudaNode)

SoCudaExtract::SoCudaExtract() {
  SO_NODE_CONSTRUCTOR(SoCudaExtract);
  SO_CUDA_ADD_FIELD(input, (nullptr), "The array to take a box of");
  SO_CUDA_ADD_FIELD(origin, (0, 0, 0), "The box's first sample", .quantity = FieldInfo::Quantity::SAMPLES);
  SO_CUDA_ADD_FIELD(size, (0, 0, 0), "The box's size in the input's samples; 0 means up to the end",
                    .range = FieldRange::atLeast(0), .quantity = FieldInfo::Quantity::SAMPLES);
  SO_CUDA_ADD_FIELD(step, (1, 1, 1), "Takes every step-th sample of the box, from its first on",
                    .range = FieldRange::atLeast(1));
}

void SoCudaExtract::compute(Evaluation& run) const {
  const Dimensions first = toDimensions(origin.getValue());
  const Dimensions stride = toDimensions(step.getValue());
  const Operand source = run.describe(input);
  const Dimensions box = readBoxSize(origin, size, source.layout().dimensions);

  Layout layout = source.layout();
  for (int axis = 0; axis < 3; ++axis) {
    layout.dimensions[axis] = algorithms::divideRoundingUp(box[axis], stride[axis]);
    for (auto& row : layout.matrix) {
      row[3] += row[axis] * static_cast<double>(first[axis]);
      row[axis] *= static_cast<double>(stride[axis]);
    }
  }
  if (std::vector<std::string>& names = layout.description.names;
      layout.description.meaning == Meaning::TABLE && !names.empty()) {
    for (std::int64_t column = 0; column < layout.dimensions[0]; ++column)
      names[column] = source.layout().description.names[first[0] + column * stride[0]];
    names.resize(layout.dimensions[0]);
  }
  run.apply(Extract(first, stride), {source}, layout);
}
