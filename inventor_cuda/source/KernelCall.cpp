#include "inventor_cuda/source/KernelCall.h"

#include <algorithm>
#include <climits>

#include "algorithms/core/IndexWidth.h"
#include "interop/Text.h"
#include "inventor_cuda/compute/FilterFields.h"

namespace inventor_cuda {
namespace {

Layout resultLayoutOf(const SoCudaKernel& node, const std::vector<ConstArrayView>& inputs) {
  const bool hasSize = node.dimensions.getValue() != SbVec3i32(0, 0, 0);
  if (!hasSize && inputs.empty()) throw FieldError(node.dimensions, "with no input, they must give the result's size");
  Layout layout = inputs.empty() ? Layout{} : inputs[0].layout.asFloating();
  if (isSet(node.type) || node.type.getValue() != SoCudaNode::FLOAT)
    layout.type = static_cast<ElementType>(node.type.getValue());
  if (node.components.getValue() != 0) layout.components = readComponents(node.components);
  if (hasSize) layout.dimensions = readLayout(layout.type, node.dimensions, layout.components).dimensions;
  const auto fullSize =
      std::ranges::find(inputs, layout.dimensions, [](const ConstArrayView& input) { return input.layout.dimensions; });
  layout.matrix = fullSize == inputs.end() ? identityMatrix : fullSize->layout.matrix;
  return layout;
}

void requireOneIfComplex(const SoField& field, const Layout& layout) {
  if (isComplex(layout.type) && layout.components > 1)
    throw FieldError(field, concat("a kernel's complex array has one component, and this one has ", layout.components));
}

std::array<int, 3> readShape(const SoSFVec3i32& field, const std::array<int, 3>& most) {
  const SbVec3i32& given = field.getValue();
  for (int axis = 0; axis < 3 && given != SbVec3i32(0, 0, 0); ++axis) {
    if (given[axis] < 1 || given[axis] > most[axis])
      throw FieldError(field, concat("its ", "xyz"[axis], " must be from 1 to ", most[axis], ", and is ", given[axis]));
  }
  return {given[0], given[1], given[2]};
}

}  // namespace

KernelCall::KernelCall(const SoCudaKernel& node, const DeclaredFields& declared, Evaluation& run) {
  std::vector<const SoField*> fields;
  for (const auto& [name, field] : declared.own()) {
    const auto* input = dynamic_cast<const SoSFNode*>(field.get());
    if (!input) continue;
    const Layout& layout = call.inputs.emplace_back(run.input(*input)).layout;
    requireOneIfComplex(*input, layout);
    signature.inputs.push_back({name.getString(), layout.type, layout.components});
    signature.isLarge |= algorithms::needsLongIndices(layout);
    fields.push_back(input);
  }
  const Layout& result = call.result.layout = resultLayoutOf(node, call.inputs);
  requireOneIfComplex(node.components, result);
  for (std::size_t input = 0; input < fields.size(); ++input) {
    signature.inputs[input].isFullSize = call.inputs[input].layout.dimensions == result.dimensions;
    if (call.inputs[input].layout.sampleCount() == 0 && result.sampleCount() > 0)
      throw FieldError(*fields[input], "the array is empty, so it cannot be read");
  }
  declared.addNumbers(signature, call);
  signature.result = {"out", result.type, result.components};
  signature.isLarge |= algorithms::needsLongIndices(result);
  signature.entry = node.entry.getValue().getString();
  signature.boundary = readBoundary(node.boundary);
  signature.isChecked = node.checked.getValue() != FALSE;
}

LaunchShape launchShapeOf(const SoCudaKernel& node, const Dimensions& size) {
  constexpr std::array mostBlocks{INT_MAX, 65535, 65535};
  LaunchShape shape = algorithms::source::shapeCovering(size, readShape(node.block, {1024, 1024, 64}));
  if (node.grid.getValue() != SbVec3i32(0, 0, 0)) shape.grid = readShape(node.grid, mostBlocks);
  if (std::max(shape.grid[1], shape.grid[2]) > mostBlocks[1])
    throw FieldError(node.grid,
                     "it must be set, because a thread for each sample needs over 65535 blocks along y or z");
  if (node.sharedMemory.getValue() < 0) throw FieldError(node.sharedMemory, "it must not be negative");
  shape.sharedBytes = node.sharedMemory.getValue();
  return shape;
}

}  // namespace inventor_cuda
