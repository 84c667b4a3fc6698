#include <fmt/format.h>
#include <inventor_cuda/SoCudaMemset.h>

#include <algorithm>

#include "algorithms/fill/Fill.h"
#include "interop/Boxes.h"
#include "inventor_cuda/compute/FilterFields.h"
#include "inventor_cuda/core/Numbers.h"

using namespace inventor_cuda;

namespace {

Layout newLayout(const SoCudaMemset& node) {
  const auto type = static_cast<ElementType>(node.type.getValue());
  const int given = std::clamp(node.value.getNum() / numbersPerElement(type), 1, maxComponents);
  return readLayout(type, node.dimensions, node.components.getValue() == 0 ? given : readComponents(node.components));
}

std::vector<std::byte> readSample(const SoMFDouble& value, const Layout& layout) {
  const int perElement = numbersPerElement(layout.type);
  const int perSample = perElement * layout.components;
  const int given = value.getNum();
  if (given != 1 && given != perElement && given != perSample) {
    throw FieldError(
        value, fmt::format("there are {} numbers, and a sample of {} x {} takes {}, or one element for all components",
                           given, layout.components, nameOf(layout.type), perSample));
  }
  std::vector<double> numbers(perSample);
  for (int index = 0; index < perSample; ++index) {
    const bool isMissingImaginaryPart = given < perElement && index % 2 == 1;
    numbers[index] = isMissingImaginaryPart ? 0 : value[index % given];
  }
  return toElements(numbers, layout.type);
}

struct Fill final : dataflow::Operation {
  Fill(const Box& part, std::vector<std::byte> bytes) : box(part), sample(std::move(bytes)) {}

  auto values() const { return std::tie(box.origin, box.size, sample); }
  dataflow::Reach reach() const override { return dataflow::Reach::none(); }
  void run(const dataflow::Tile& tile) const override {
    Box part = overlapOf(box, tile.box);
    if (part != tile.box && tile.inputs.empty()) algorithms::clear(tile.stream, tile.output);
    if (part != tile.box && !tile.inputs.empty())
      tile.stream.copy(tile.output.data, tile.input().data, tile.output.layout.byteCount());
    if (part.sampleCount() == 0) return;
    for (int axis = 0; axis < 3; ++axis) part.origin[axis] -= tile.box.origin[axis];
    algorithms::fillBox(tile.stream, tile.output, part.origin, part.size, sample);
  }

  Box box;
  std::vector<std::byte> sample;
};

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaMemset, SoCudaNode)

SoCudaMemset::SoCudaMemset() {
  SO_NODE_CONSTRUCTOR(SoCudaMemset);
  SO_CUDA_ADD_FIELD(input, (nullptr), "The array to copy; without one, a new array starts as zeros");
  SO_CUDA_ADD_FIELD(type, (FLOAT), "The type of a new array");
  SO_CUDA_ADD_FIELD(dimensions, (1, 1, 1), "The size of a new array");
  SO_CUDA_ADD_FIELD(components, (0), "The components of a new array; 0 means as many as the value gives");
  SO_CUDA_ADD_FIELD(value, (0), "One element for all components, or one for each");
  SO_CUDA_ADD_FIELD(origin, (0, 0, 0), "The box's first sample");
  SO_CUDA_ADD_FIELD(size, (0, 0, 0), "The box's size; 0 means up to the end", .range = FieldRange::atLeast(0));
  defineTypeEnum(type);
}

void SoCudaMemset::compute(Evaluation& run) const {
  std::vector<Operand> sources;
  if (input.getValue()) sources.push_back(run.describe(input));
  const Layout layout = sources.empty() ? newLayout(*this) : sources[0].layout();
  std::vector<std::byte> sample = readSample(value, layout);
  const Box box{toDimensions(origin.getValue()), readBoxSize(origin, size, layout.dimensions)};
  if (sources.empty()) run.blameForSize(dimensions);
  run.apply(Fill(box, std::move(sample)), sources, layout);
}
