#include "inventor_cuda/segment/Labelling.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "algorithms/mesh/Vectors.h"
#include "algorithms/segment/Labels.h"
#include "algorithms/segment/Stitching.h"
#include "interop/Boxes.h"
#include "interop/Text.h"
#include "interop/Watch.h"
#include "inventor_cuda/core/CommonGrid.h"
#include "inventor_cuda/segment/Survey.h"

namespace inventor_cuda {
namespace {

struct ConvertToLabels final : dataflow::Operation {
  explicit ConvertToLabels(const SoSFNode& blamed) : field(&blamed) {}

  static auto values() { return std::tuple(); }
  dataflow::Reach reach() const override { return dataflow::Reach::none(); }
  bool onlyLaunches() const override { return false; }
  void run(const dataflow::Tile& tile) const override {
    blaming(*field, [&] { algorithms::convertToLabels(tile.stream, tile.input(), tile.output, tile.state<Buffer>()); });
  }

  const SoSFNode* field;
};

/// An image's rows count as slices, which changes neither its memory nor its neighbours.
Dimensions asSlices(const Slabs& slabs, const Dimensions& size) {
  return slabs.axis == 2 ? size : Dimensions{size[0], 1, size[1]};
}

struct FindObjectsInSlabs final : dataflow::Operation {
  FindObjectsInSlabs(const algorithms::ObjectRule& chosen, const dataflow::Step& step)
      : rule(chosen), mask(step.inputs[0]), nodeState(step.nodeState), slabs(step.layout.dimensions) {}

  dataflow::Reach reach() const override { return dataflow::Reach::lines({true, slabs.axis == 2, false}); }
  /// The box has the same size wherever it lies, since a few tiles stand for all when the memory is counted.
  Box inputBox(std::size_t /*index*/, const Layout& /*input*/, const Box& box) const override {
    return slabs.boxOf(box.origin[slabs.axis] / slabs.thickness,
                       (box.size[slabs.axis] + 2 * slabs.thickness - 2) / slabs.thickness);
  }
  bool takesLargerParts() const override { return true; }
  std::size_t workBytes(const Layout& /*output*/) const override {
    Dimensions size = slabs.whole;
    size[slabs.axis] = slabs.thickness + 1;
    return algorithms::Components::workBytes(asSlices(slabs, size));
  }

  void prepare() const override {
    // The smallest tile has a slab of all steps before and after this one.
    constexpr std::int64_t budgetPerSample = 256;
    const std::int64_t slice = mask->layout.sampleCount() / slabs.whole[slabs.axis];
    const std::int64_t samples =
        std::min<std::int64_t>(static_cast<std::int64_t>(Budget::of(*mask->context).bytes) / budgetPerSample, 1 << 30);
    const std::int64_t thickness = std::clamp<std::int64_t>(samples / slice, 1, slabs.whole[slabs.axis]);
    if (stitching && slabs.thickness <= 2 * thickness) return;
    stitching.reset();
    slabs.thickness = thickness;
    algorithms::Stitching found(rule);
    algorithms::Components objects;
    survey(
        *nodeState, {mask}, slabs, [&](const Dimensions& /*size*/) { return workBytes({}); },
        [&](Stream stream, const std::vector<dataflow::Part>& parts, std::int64_t first, std::int64_t count) {
          for (std::int64_t slab = first; slab < first + count; ++slab) stitch(stream, objects, parts[0], slab, found);
        });
    found.finish();
    stitching = std::move(found);
  }

  Box find(Stream stream, algorithms::Components& objects, const dataflow::Part& part, std::int64_t slab) const {
    StopCheck().throwIfStopped();
    const Box box = slabs.boxOf(slab);
    const Layout& layout = part.view.layout;
    objects.find(stream,
                 {static_cast<const char*>(part.view.data) + offsetIn(part.box, box.origin) * layout.sampleBytes(),
                  layout.sized(asSlices(slabs, box.size))},
                 rule);
    return box;
  }

  void stitch(Stream stream, algorithms::Components& objects, const dataflow::Part& part, std::int64_t slab,
              algorithms::Stitching& found) const {
    const Box box = find(stream, objects, part, slab);
    std::vector<std::uint32_t> weights(rule.keepsAll() ? 0 : objects.count());
    algorithms::Sides border = algorithms::sidesOf(asSlices(slabs, slabs.whole));
    border[2] = {border[2][0] && slab == 0, border[2][1] && slab + 1 == slabs.count()};
    if (!weights.empty()) {
      stream.download(weights.data(), objects.weigh(stream, rule, border, slab > 0), std::span(weights).size_bytes());
    }
    found.add(objects.count(), slab > 0 ? objects.objectsIn(stream, 0) : std::vector<std::uint32_t>(),
              objects.objectsIn(stream, box.size[slabs.axis] - 1), weights);
  }

  void run(const dataflow::Tile& tile) const override {
    auto& objects = tile.state<algorithms::Components>();
    const int axis = slabs.axis;
    for (std::int64_t slab = tile.box.origin[axis] / slabs.thickness; slab * slabs.thickness < tile.box.end(axis);
         ++slab) {
      const Box box = find(tile.stream, objects, tile.inputs[0], slab);
      objects.renumber(tile.stream, stitching->numbersOf(slab));  // NOLINT(bugprone-unchecked-optional-access)
      const Box written = overlapOf(box, tile.box);
      const Layout& layout = tile.output.layout;
      objects.write(tile.stream, rule,
                    {static_cast<char*>(tile.output.data) + offsetIn(tile.box, written.origin) * layout.sampleBytes(),
                     layout.sized(asSlices(slabs, written.size))},
                    written.origin[axis] - box.origin[axis]);
    }
  }

  algorithms::ObjectRule rule;
  dataflow::StepPtr mask;
  std::shared_ptr<dataflow::NodeState> nodeState;
  mutable Slabs slabs;
  mutable std::optional<algorithms::Stitching> stitching;
};

}  // namespace

void requireScalars(const SoSFNode& field, const Layout& layout) {
  requireReal(field, layout);
  if (layout.components > 1)
    throw FieldError(field, fmt::format("it has {} components, and needs one; SoCudaCalculator can pick one with a.x",
                                        layout.components));
}

Layout labelsLike(const Layout& layout, ElementType type) {
  Layout labels{type, layout.dimensions, 1, layout.matrix, layout.description.placeOnly()};
  labels.description.meaning = Meaning::LABELS;
  return labels;
}

std::vector<dataflow::StepPtr> describeAlike(Memo& memo, const std::vector<const SoSFNode*>& fields,
                                             const std::vector<const SoSFNode*>& ofLabels) {
  std::vector<const SoSFNode*> given = fields;
  std::erase_if(given, [](const SoSFNode* field) { return !field->getValue(); });
  const std::vector<Operand> operands = ontoCommonGrid(memo, given, ofLabels);
  std::vector<dataflow::StepPtr> steps(fields.size());
  for (std::size_t index = 0; index < given.size(); ++index) {
    const Layout& layout = operands[index].layout();
    requireScalars(*given[index], layout);
    if (const Dimensions& size = operands[0].layout().dimensions; layout.dimensions != size)
      throw FieldError(*given[index],
                       fmt::format("its size, {}, does not match {}; SoCudaResample can put it onto that grid",
                                   toText(layout.dimensions), toText(size)));
    steps[std::ranges::find(fields, given[index]) - fields.begin()] = operands[index].step();
  }
  return steps;
}

dataflow::StepPtr asLabels(Memo& memo, const SoSFNode& field, const dataflow::StepPtr& step) {
  if (step->layout.type == ElementType::UINT32) return step;
  return memo.derive(field, [&](std::shared_ptr<dataflow::NodeState> nodeState) {
    return dataflow::Step::of(ConvertToLabels(field), {step}, labelsLike(step->layout), step->context,
                              std::move(nodeState));
  });
}

std::array<double, 3> readRightAngledSpacing(const SoSFEnum& units, const Layout& layout) {
  std::array<double, 3> spacing = readSpacing(units, layout);
  double shortest = INFINITY;
  for (int axis = 0; axis < 3; ++axis) {
    const int next = (axis + 1) % 3;
    if (layout.dimensions[axis] > 1) shortest = std::min(shortest, spacing[axis]);
    if (units.getValue() == 0 || layout.dimensions[axis] <= 1 || layout.dimensions[next] <= 1) continue;
    const double cosine = dot(algorithms::columnOf(layout.matrix, axis), algorithms::columnOf(layout.matrix, next)) /
                          (spacing[axis] * spacing[next]);
    if (std::abs(cosine) > 1e-3)
      throw FieldError(units, fmt::format("the array's {} and {} axes are not at a right angle in the world; "
                                          "SoCudaResample can put it onto a grid whose axes are",
                                          "xyz"[axis], "xyz"[next]));
  }
  for (int axis = 0; axis < 3 && std::isfinite(shortest); ++axis) {
    if (layout.dimensions[axis] <= 1) spacing[axis] = shortest;
  }
  return spacing;
}

std::size_t FindObjects::workBytes(const Layout& output) const {
  return algorithms::Components::workBytes(output.dimensions);
}

void FindObjects::run(const dataflow::Tile& tile) const {
  if (tile.box.sampleCount() == 0) return;
  auto& objects = tile.state<algorithms::Components>();
  objects.find(tile.stream, tile.input(), rule);
  objects.dropUnwanted(tile.stream, rule, algorithms::sidesOf(tile.box.size));
  objects.write(tile.stream, rule, tile.output);
}

void stageInSlabs(dataflow::Step& step, const algorithms::ObjectRule& rule) {
  if (step.layout.sampleCount() <= step.layout.dimensions[0]) return;
  stageAs(step, std::make_shared<FindObjectsInSlabs>(rule, step), step.inputs);
}

}  // namespace inventor_cuda
