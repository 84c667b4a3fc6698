#pragma once

#include "algorithms/segment/Components.h"
#include "inventor_cuda/compute/FilterFields.h"

/// What the nodes for masks and labels share.
namespace inventor_cuda {

inline void defineConnectivityEnum(SoSFEnum& field) { defineEnum(field, {"FACE", "EDGE", "CORNER"}); }
inline algorithms::Connectivity readConnectivity(const SoSFEnum& field) {
  return static_cast<algorithms::Connectivity>(field.getValue());
}

/// Blames the field unless each sample is one real number.
void requireScalars(const SoSFNode& field, const Layout& layout);
/// Labels or a mask in the same places.
Layout labelsLike(const Layout& layout, ElementType type = ElementType::UINT32);

/// The node's inputs that are there, on one grid and of one size, with nulls for the others.
std::vector<dataflow::StepPtr> describeAlike(Memo& memo, const std::vector<const SoSFNode*>& fields,
                                             const std::vector<const SoSFNode*>& ofLabels);
/// As UINT32. It fails, with the field's name, when it meets a sample that is no label.
dataflow::StepPtr asLabels(Memo& memo, const SoSFNode& field, const dataflow::StepPtr& step);
/// The steps for distances, in those units.
std::array<double, 3> readRightAngledSpacing(const SoSFEnum& units, const Layout& layout);

/// Labels the objects of its input, or fills the rule's holes.
struct FindObjects final : dataflow::Operation {
  explicit FindObjects(const algorithms::ObjectRule& chosen) : rule(chosen) {}

  auto values() const { return std::tie(rule.connectivity, rule.minSize, rule.clearsBorder, rule.isOfBackground); }
  std::size_t workBytes(const Layout& output) const override;
  bool onlyLaunches() const override { return false; }
  void run(const dataflow::Tile& tile) const override;

  algorithms::ObjectRule rule;
};

/// Gives the step of a FindObjects a form that goes twice through the mask: to join the objects of its slabs, and to
/// number them.
void stageInSlabs(dataflow::Step& step, const algorithms::ObjectRule& rule);

}  // namespace inventor_cuda
