#include "inventor_cuda/core/CommonGrid.h"

#include <Inventor/fields/SoFieldContainer.h>
#include <Inventor/fields/SoSFNode.h>
#include <fmt/format.h>
#include <inventor_cuda/Fields.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <ranges>
#include <string_view>

#include "algorithms/core/Matrices.h"
#include "algorithms/resample/Resample.h"
#include "inventor_cuda/core/Memo.h"
#include "inventor_cuda/formats/images/Orientation.h"

namespace inventor_cuda {
namespace {

/// The last placement that was checked for each input, so that a drag does not repeat a notice.
using NoticedGrids = std::map<const SoSFNode*, dataflow::Key>;

std::array<bool, 3> longAxesOf(const Layout& layout) {
  return {layout.dimensions[0] > 1, layout.dimensions[1] > 1, layout.dimensions[2] > 1};
}

/// The matrices may differ by the rounding of a file that stores them as floats.
bool haveOneGrid(const Layout& one, const Layout& other) {
  const auto isNear = [](double a, double b) { return std::abs(a - b) <= 2e-7 * std::abs(a); };
  return one.dimensions == other.dimensions &&
         std::ranges::equal(one.matrix | std::views::join, other.matrix | std::views::join, isNear);
}

bool spacesAgree(const Layout& one, const Layout& other) {
  const World& a = one.description.world;
  const World& b = other.description.world;
  if (a.space.empty() || b.space.empty() || a.space == b.space) return true;
  if (a.isMap() && b.isMap()) return a.space == World::anyMap || b.space == World::anyMap;
  // A map that has passed through NIfTI or NRRD may be marked as anatomical, so an identical grid counts as agreement.
  return haveOneGrid(one, other);
}

/// How many length units of `layout` make one length unit of `grid`. A scan that names no unit is in millimetres,
/// unless the other scan's unit makes their samples more alike in size.
double unitRatioOf(const Layout& layout, const Layout& grid) {
  const Unit own = layout.description.world.lengthUnit();
  const Unit other = grid.description.world.lengthUnit();
  if (own != Unit::NONE && other != Unit::NONE) return metersIn(other) / metersIn(own);
  if (layout.description.world.space != World::anatomical || grid.description.world.space != World::anatomical)
    return 1;
  const auto metersOrUsual = [](Unit unit) { return metersIn(unit == Unit::NONE ? Unit::MILLIMETER : unit); };
  const double ratio = metersOrUsual(other) / metersOrUsual(own);
  const double steps = grid.spacing(0) / layout.spacing(0);
  return std::abs(std::log(steps * ratio)) < std::abs(std::log(steps)) ? ratio : 1;
}

/// No scanner gives the identity, or the matrix of an upright picture, with no unit. Programs write such a matrix for
/// an array that has no position.
bool hasPlaceholderMatrix(const Layout& layout) {
  const World& world = layout.description.world;
  Layout picture = layout;
  picture.matrix = uprightMatrix(layout.dimensions, 1, {layout.spacing(0), layout.spacing(1), layout.spacing(2)});
  return world.lengthUnit() == Unit::NONE && world.definition == World::scanner &&
         (layout.matrix == identityMatrix || haveOneGrid(layout, picture));
}

Operand onGridOf(const Layout& grid, const Operand& input, const SoSFNode& field, Memo& memo,
                 const std::vector<const SoSFNode*>& ofLabels) {
  Layout own = input.layout();
  if (std::ranges::count(ofLabels, &field) > 0) own.description.meaning = Meaning::LABELS;
  const bool isAsLarge = own.dimensions == grid.dimensions;
  const bool isBoxOfSame = isAsLarge && own.description.world.lineage == grid.description.world.lineage;
  if (!isFieldInSpace(own) || longAxesOf(own) != longAxesOf(grid) || isBoxOfSame) return input;

  const algorithms::Resampling task(own, grid.dimensions, indicesOf(own, grid, field));
  const int placeholders = (hasPlaceholderMatrix(own) ? 1 : 0) + (hasPlaceholderMatrix(grid) ? 1 : 0);
  if (isAsLarge && (task.toSource == identityMatrix || placeholders > (task.onlyReorders() ? 1 : 0))) return input;

  // Samples that are only put into another order keep their type.
  Layout layout = task.onlyReorders() || task.isOfLabels() ? own : own.asFloating();
  layout.dimensions = grid.dimensions;
  layout.matrix = grid.matrix;
  layout.description.world = grid.description.world;

  Evaluation run(memo);
  auto& noticed = run.state<NoticedGrids>();
  const bool isFirst = !noticed.contains(&field);
  const dataflow::Key place = dataflow::Key().add(layout.dimensions, task.toSource);
  if (std::exchange(noticed[&field], place) != place) {
    // Where the sizes are the same, the user may have meant the indices.
    if (const double share = task.coveredShare(); share <= (isAsLarge ? 0.5 : 0)) {
      run.notice(share > 0 ? "its inputs have one size, and overlap only in part in the world, where they were "
                             "combined; to go by index, give them one matrix"
                           : "its inputs lie apart in the world, so one has no samples on the grid of the other");
    }
    // A node that lists its label inputs knows that the other inputs are not labels.
    if (isFirst && ofLabels.empty() && isInteger(own.type) && task.blends()) {
      SbName name;
      field.getContainer()->getFieldName(&field, name);
      run.notice(
          fmt::format("{}: it lies on another grid, and its integers were interpolated; if they are labels or a mask, "
                      "give it `meaning LABELS`",
                      name.getString()));
    }
  }
  return Operand(memo.derive(field, [&](std::shared_ptr<dataflow::NodeState> nodeState) {
    return dataflow::Step::of(Resample(task), {input.step()}, layout, memo.context().shared_from_this(),
                              std::move(nodeState));
  }));
}

}  // namespace

bool isFieldInSpace(const Layout& layout) {
  const Description& said = layout.description;
  return !said.world.space.empty() && said.world.isGiven && !said.isSpectrum && layout.sampleCount() > 1;
}

Matrix indicesOf(const Layout& layout, const Layout& grid, const SoField& blamed) {
  const World& own = layout.description.world;
  const World& other = grid.description.world;
  if (!spacesAgree(layout, grid)) {
    throw FieldError(
        blamed,
        fmt::format(
            "its space is {}, and that of the other input is {}; convert one of the files into the space of the other",
            own.space, other.space));
  }
  if (own.isMap() != other.isMap() && !own.space.empty() && !other.space.empty()) return identityMatrix;
  const std::optional<Matrix> toIndices = algorithms::inverse(layout.matrix);
  if (!toIndices) throw FieldError(blamed, "its matrix flattens it, so it cannot be resampled");

  Matrix toOwnUnits = identityMatrix;
  for (int axis = 0; axis < 3; ++axis) {
    if (own.axisUnits[axis] != Unit::SECOND && own.axisUnits[axis] != Unit::DEGREE)
      toOwnUnits[axis][axis] = unitRatioOf(layout, grid);
  }
  return algorithms::product(*toIndices, algorithms::product(toOwnUnits, grid.matrix));
}

std::uint64_t lineageAfterMoving(const Layout& layout) {
  const std::string_view bytes(reinterpret_cast<const char*>(layout.matrix.data()), sizeof(Matrix));
  return layout.description.world.lineage * 31 + std::hash<std::string_view>()(bytes);
}

std::vector<Operand> ontoCommonGrid(Memo& memo, const std::vector<const SoSFNode*>& fields,
                                    const std::vector<const SoSFNode*>& ofLabels) {
  std::vector<Operand> inputs;
  inputs.reserve(fields.size());
  for (const SoSFNode* field : fields) inputs.emplace_back(memo.describe(*field));

  // The grid is that of the input with the most axes. A mean or a projection may come first, and is broadcast.
  const auto rankOf = [](const Operand& input) {
    return isFieldInSpace(input.layout()) ? std::ranges::count(longAxesOf(input.layout()), true) : 0;
  };
  const auto first = std::ranges::max_element(inputs, {}, rankOf);
  if (first == inputs.end() || rankOf(*first) == 0) return inputs;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    if (&inputs[index] == &*first) continue;
    inputs[index] = onGridOf(first->layout(), inputs[index], *fields[index], memo, ofLabels);
  }
  return inputs;
}

}  // namespace inventor_cuda
