#pragma once

#include <Inventor/fields/SoSFFloat.h>
#include <Inventor/fields/SoSFVec3f.h>
#include <inventor_cuda/ExactField.h>
#include <inventor_cuda/Fields.h>

#include <vector>

#include "algorithms/core/Boundary.h"
#include "algorithms/fft/Packing.h"
#include "inventor_cuda/core/Memo.h"

/// The fields that several compute nodes have. What is out of range throws a FieldError.
namespace inventor_cuda {

/// `Node` has the public enum, which must match the library's.
template <class Node>
void defineBoundaryEnum(Node& node) {
  using enum algorithms::Boundary;
  static_assert(std::array{Node::REFLECT, Node::NEAREST, Node::WRAP, Node::ZERO} ==
                std::array{typename Node::Boundary(REFLECT), typename Node::Boundary(NEAREST),
                           typename Node::Boundary(WRAP), typename Node::Boundary(ZERO)});
  defineEnum(node.boundary, {"REFLECT", "NEAREST", "WRAP", "ZERO"});
}
inline algorithms::Boundary readBoundary(const SoSFEnum& field) {
  return static_cast<algorithms::Boundary>(field.getValue());
}

inline void defineUnitsEnum(SoSFEnum& field) { defineEnum(field, {"SAMPLES", "WORLD"}); }
/// The spacing along the array's axes, in `units`.
std::array<double, 3> readSpacing(const SoSFEnum& units, const Layout& layout);
/// The length of a step in the world, and 1 where the axis has no step.
double spacingAlong(int axis, const Layout& layout, const SoField& blamed);

/// A Gaussian's deviations, in samples.
std::array<double, 3> readSigma(const SoSFVec3f& sigma, const SoSFEnum& units, const Layout& layout);
/// Weights are read by their NumPy shape.
Dimensions sizeOfWeights(const SoField& field, const Layout& layout);

algorithms::FftAxes readAxes(const SoSFVec3i32& field);

/// The reach of a window that extends `margin` from its middle.
inline dataflow::Reach reachOf(const Dimensions& margin, algorithms::Boundary boundary) {
  return dataflow::Reach::around(margin, boundary == algorithms::Boundary::WRAP);
}

inline std::array<double, 3> inCoarseSamples(std::array<double, 3> lengths, const Dimensions& stride) {
  for (int axis = 0; axis < 3; ++axis) lengths[axis] /= static_cast<double>(stride[axis]);
  return lengths;
}

/// A reach of whole lines along the chosen axes, and along the axes of length 1.
dataflow::Reach linesAlong(algorithms::FftAxes axes, const Dimensions& size);

/// Sets the step's `staged`.
void stageAs(dataflow::Step& step, std::shared_ptr<const dataflow::Operation> operation,
             std::vector<dataflow::StepPtr> inputs);

/// Splits an iterative operation into stages of a few of its `steps` each, whose tiles need less margin. `some(count,
/// isLast)` makes a stage's operation. After the first stage, it has the result so far as a further input.
void stageBySteps(dataflow::Step& step, int steps,
                  const std::function<std::shared_ptr<dataflow::Operation>(int, bool)>& some);

/// Gives a node's step two stages, the second along the last of its axes. `along` makes the operation for some axes.
void stageByAxes(dataflow::Step& step, const algorithms::FftAxes& axes,
                 const std::function<std::shared_ptr<dataflow::Operation>(const algorithms::FftAxes&)>& along);

/// The size of a box inside `whole`, where a size of 0 means up to the end.
Dimensions readBoxSize(const SoSFVec3i32& originField, const SoSFVec3i32& sizeField, const Dimensions& whole);

/// The input that gives a result of this size its place: the first of that size, unless only a later one has a matrix.
const Layout* placeAmong(const std::vector<const Layout*>& inputs, const Dimensions& size);

void requireReal(const SoField& input, const Layout& layout);

}  // namespace inventor_cuda
