#pragma once

#include <Inventor/fields/SoSFFloat.h>
#include <inventor_cuda/Fields.h>

#include "algorithms/core/Boundary.h"
#include "algorithms/fft/Packing.h"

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
/// The steps along the array's axes in those units.
std::array<double, 3> readSpacing(const SoSFEnum& units, const Layout& layout);
/// The length of a step in the world, and 1 where the axis has no step.
double spacingAlong(int axis, const Layout& layout, const SoField& blamed);

algorithms::FftAxes readAxes(const SoSFVec3i32& field);
/// Engines drive floats only, so the fields are floats. This gives data in double precision 0.1 for 0.1.
double asTyped(float number);
double readFinite(const SoSFFloat& field);

/// Of a box inside `whole`, where a size of 0 means up to the end.
Dimensions readBoxSize(const SoSFVec3i32& originField, const SoSFVec3i32& sizeField, const Dimensions& whole);

void requireReal(const SoField& input, const Layout& layout);

}  // namespace inventor_cuda
