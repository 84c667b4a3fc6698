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
/// The layout of labels or a mask on the same grid.
Layout labelsLike(const Layout& layout, ElementType type = ElementType::UINT32);

/// The steps of the fields, on one grid and of one size. An empty field gives null.
std::vector<dataflow::StepPtr> describeAlike(Memo& memo, const std::vector<const SoSFNode*>& fields,
                                             const std::vector<const SoSFNode*>& ofLabels);
/// Converts the step to UINT32. The conversion fails, with the field's name, at a sample that is not a valid label.
dataflow::StepPtr asLabels(Memo& memo, const SoSFNode& field, const dataflow::StepPtr& step);
/// The spacing for distances, in `units`. In world units, throws if the axes are not at right angles.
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

/// For a FindObjects: sets the step's `staged` to a form that reads the mask twice, first to join the objects of its
/// slabs, and then to number them.
void stageInSlabs(dataflow::Step& step, const algorithms::ObjectRule& rule);

}  // namespace inventor_cuda
