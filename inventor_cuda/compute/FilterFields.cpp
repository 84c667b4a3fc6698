#include "inventor_cuda/compute/FilterFields.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "algorithms/convolution/Convolution.h"
#include "algorithms/convolution/Gaussian.h"
#include "interop/Text.h"

namespace inventor_cuda {

std::array<double, 3> readSpacing(const SoSFEnum& units, const Layout& layout) {
  if (units.getValue() == 0) return {1, 1, 1};
  return {spacingAlong(0, layout, units), spacingAlong(1, layout, units), spacingAlong(2, layout, units)};
}

double spacingAlong(int axis, const Layout& layout, const SoField& blamed) {
  if (layout.dimensions[axis] <= 1) return 1;
  const double spacing = layout.spacing(axis);
  if (!std::isnormal(spacing))
    throw FieldError(blamed, fmt::format("the input's matrix gives its {} axis no length in the world", "xyz"[axis]));
  return spacing;
}

std::array<double, 3> readSigma(const SoSFVec3f& sigma, const SoSFEnum& units, const Layout& layout) {
  const std::array<double, 3> spacing = readSpacing(units, layout);
  std::array<double, 3> inSamples{};
  for (int axis = 0; axis < 3; ++axis) {
    const double given = asTyped(sigma.getValue()[axis]);
    inSamples[axis] = given / spacing[axis];
    if (inSamples[axis] > algorithms::maxSigma)
      throw FieldError(sigma, fmt::format("{:g} is out of range: a sigma is at most a million samples", given));
  }
  return inSamples;
}

Dimensions sizeOfWeights(const SoField& field, const Layout& layout) {
  requireReal(field, layout);
  const std::int64_t count = layout.elementCount();
  if (count < 1 || count > algorithms::maxKernelElements)
    throw FieldError(field, fmt::format("it has {} weights, and needs 1 to 2^30", count));
  const std::vector<std::int64_t> shape = layout.numpyShape();
  if (shape.size() > 3) throw FieldError(field, "it has three axes and components, and so four axes in NumPy's shape");
  Dimensions size{1, 1, 1};
  std::ranges::reverse_copy(shape, size.begin());
  return size;
}

algorithms::FftAxes readAxes(const SoSFVec3i32& field) {
  const SbVec3i32 flags = field.getValue();
  return {flags[0] == 1, flags[1] == 1, flags[2] == 1};
}

dataflow::Reach linesAlong(algorithms::FftAxes axes, const Dimensions& size) {
  for (int axis = 0; axis < 3; ++axis) axes[axis] |= size[axis] == 1;
  return dataflow::Reach::lines(axes);
}

void stageAs(dataflow::Step& step, std::shared_ptr<const dataflow::Operation> operation,
             std::vector<dataflow::StepPtr> inputs) {
  const auto staged =
      dataflow::Step::of(std::move(operation), {}, std::move(inputs), step.layout, step.context, step.nodeState);
  staged->key = step.key;
  step.staged = staged;
}

void stageBySteps(dataflow::Step& step, int steps,
                  const std::function<std::shared_ptr<dataflow::Operation>(int, bool)>& some) {
  // Each stage is a pass through a file.
  constexpr int mostStages = 64;
  const int each = algorithms::divideRoundingUp(steps, mostStages);
  if (steps <= each) return;
  const auto nodeState = std::make_shared<dataflow::NodeState>(step.nodeState->owner, false);
  std::vector<dataflow::StepPtr> inputs = step.inputs;
  for (; steps > each; steps -= each) {
    const auto stage = dataflow::Step::of(some(each, false), step.key, inputs, step.layout, step.context, nodeState);
    stage->isSpilled = true;
    inputs.resize(step.inputs.size());
    inputs.push_back(stage);
  }
  stageAs(step, some(steps, true), inputs);
}

void stageByAxes(dataflow::Step& step, const algorithms::FftAxes& axes,
                 const std::function<std::shared_ptr<dataflow::Operation>(const algorithms::FftAxes&)>& along) {
  algorithms::FftAxes first{};
  algorithms::FftAxes second{};
  for (int axis = 2; axis >= 0; --axis)
    (second == algorithms::FftAxes{} ? second : first)[axis] = axes[axis] && step.layout.dimensions[axis] > 1;
  if (first == algorithms::FftAxes{}) return;
  const auto halfway = dataflow::Step::of(along(first), step.key, step.inputs, step.layout, step.context,
                                          std::make_shared<dataflow::NodeState>(step.nodeState->owner, false));
  halfway->isSpilled = true;
  stageAs(step, along(second), {halfway});
}

Dimensions readBoxSize(const SoSFVec3i32& originField, const SoSFVec3i32& sizeField, const Dimensions& whole) {
  const Dimensions origin = toDimensions(originField.getValue());
  Dimensions size = toDimensions(sizeField.getValue());
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const char name = "xyz"[axis];
    if (origin[axis] < 0 || origin[axis] >= std::max<std::int64_t>(whole[axis], 1)) {
      throw FieldError(originField,
                       fmt::format("{} = {} is outside the array of {}", name, origin[axis], toText(whole)));
    }
    if (origin[axis] + size[axis] > whole[axis]) {
      throw FieldError(sizeField, fmt::format("the box ends at {} = {}, outside the array of {}", name,
                                              origin[axis] + size[axis], toText(whole)));
    }
    if (size[axis] == 0) size[axis] = whole[axis] - origin[axis];
  }
  return size;
}

const Layout* placeAmong(const std::vector<const Layout*>& inputs, const Dimensions& size) {
  const Layout* found = nullptr;
  for (const Layout* input : inputs) {
    if (input->dimensions == size && (!found || (!found->hasMatrix() && input->hasMatrix()))) found = input;
  }
  return found;
}

void requireReal(const SoField& input, const Layout& layout) {
  if (isComplex(layout.type))
    throw FieldError(input, "the array must be real, and is complex; SoCudaCalculator can take abs(a) or real(a)");
}

}  // namespace inventor_cuda
