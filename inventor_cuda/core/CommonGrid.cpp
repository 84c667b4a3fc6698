#include "inventor_cuda/core/CommonGrid.h"

#include <Inventor/fields/SoSFNode.h>
#include <inventor_cuda/Fields.h>

#include <algorithm>
#include <functional>
#include <map>
#include <string_view>

#include "algorithms/core/Matrices.h"
#include "algorithms/resample/Resample.h"
#include "interop/Text.h"

namespace inventor_cuda {
namespace {

/// An input on another input's grid, which is kept for as long as both stay.
struct Resampled {
  std::uint64_t version = 0;
  Layout layout;
  Buffer memory;
  algorithms::ResampleWorkspace workspace;
};

using ResampledInputs = std::map<const SoSFNode*, Resampled>;

std::array<bool, 3> longAxesOf(const Layout& layout) {
  return {layout.dimensions[0] > 1, layout.dimensions[1] > 1, layout.dimensions[2] > 1};
}

bool spacesAgree(const Layout& one, const Layout& other) {
  const World& a = one.description.world;
  const World& b = other.description.world;
  if (a.space.empty() || b.space.empty() || a.space == b.space) return true;
  if (a.isMap() && b.isMap()) return a.space == World::anyMap || b.space == World::anyMap;
  // A map that has passed through NIfTI or NRRD may be marked as anatomy. Its very grid shows that it is none.
  return one.dimensions == other.dimensions && one.matrix == other.matrix;
}

/// Scans that name no unit are in millimetres.
double metersIn(const World& world, int axis) {
  const bool isUsualScan = world.space == World::anatomical && world.axisUnits[axis] == Unit::NONE;
  return metersIn(isUsualScan ? Unit::MILLIMETER : world.axisUnits[axis]);
}

/// No scanner gives the identity and no unit. Programs write that for an array with no matrix, as release 0.3.0 did.
bool hasPlaceholderMatrix(const Layout& layout) {
  const World& world = layout.description.world;
  return layout.matrix == identityMatrix && world.lengthUnit() == Unit::NONE && world.definition == World::scanner;
}

ConstArrayView onGridOf(const Layout& grid, const ConstArrayView& input, const SoSFNode& field, Evaluation& run) {
  const Layout& own = input.layout;
  const bool isBoxOfSame =
      own.dimensions == grid.dimensions && own.description.world.source == grid.description.world.source;
  if (!isFieldInSpace(own) || longAxesOf(own) != longAxesOf(grid) || isBoxOfSame) return input;

  const algorithms::Resampling task(input, grid.dimensions, indicesOf(own, grid, field));
  const bool fitsByIndexOnly = (hasPlaceholderMatrix(own) || hasPlaceholderMatrix(grid)) && !task.onlyReorders();
  if (own.dimensions == grid.dimensions && (task.toSource == identityMatrix || fitsByIndexOnly)) return input;

  // Samples that are only put into another order keep their type.
  Layout layout = task.onlyReorders() || task.isOfLabels() ? own : own.asFloating();
  layout.dimensions = grid.dimensions;
  layout.matrix = grid.matrix;
  layout.description.world = grid.description.world;

  Resampled& kept = run.state<ResampledInputs>()[&field];
  void* const memory = kept.memory.reserve(run.stream().context(), layout.byteCount());
  if (kept.version != run.versionOf(field) || kept.layout != layout) {
    if (kept.layout != layout) noticeIfApart(run, own, grid, task.toSource);
    algorithms::resample(run.stream(), task, {memory, layout}, kept.workspace);
    kept.version = run.versionOf(field);
    kept.layout = layout;
  }
  return {memory, layout};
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
    throw FieldError(blamed, concat("its space is ", own.space, ", and that of the other input is ", other.space,
                                    "; convert one of the files into the space of the other"));
  }
  const std::optional<Matrix> toIndices = algorithms::inverse(layout.matrix);
  if (!toIndices) throw FieldError(blamed, "its matrix flattens it, so it cannot be resampled");

  Matrix toOwnUnits = identityMatrix;
  for (int axis = 0; axis < 3; ++axis) {
    if (metersIn(own, axis) > 0 && metersIn(other, axis) > 0)
      toOwnUnits[axis][axis] = metersIn(other, axis) / metersIn(own, axis);
  }
  return algorithms::product(*toIndices, algorithms::product(toOwnUnits, grid.matrix));
}

void noticeIfApart(Evaluation& run, const Layout& layout, const Layout& grid, const Matrix& toIndices) {
  for (int axis = 0; axis < 3; ++axis) {
    const auto [low, high] = algorithms::reachOf(toIndices[axis], grid.dimensions);
    if (high < -0.5 || low > static_cast<double>(layout.dimensions[axis]) - 0.5)
      return run.notice("its inputs lie apart in the world, so one has no samples on the grid of the other");
  }
}

std::uint64_t sourceAfterMoving(const Layout& layout) {
  const std::string_view bytes(reinterpret_cast<const char*>(layout.matrix.data()), sizeof(Matrix));
  return layout.description.world.source * 31 + std::hash<std::string_view>()(bytes);
}

std::vector<ConstArrayView> ontoCommonGrid(Evaluation& run, const std::vector<const SoSFNode*>& fields) {
  std::vector<ConstArrayView> inputs(fields.size());
  std::ranges::transform(fields, inputs.begin(), [&](const SoSFNode* field) { return run.input(*field); });

  // A mean or a projection may come first, and stretches over the others.
  const auto rankOf = [](const ConstArrayView& input) {
    return isFieldInSpace(input.layout) ? std::ranges::count(longAxesOf(input.layout), true) : 0;
  };
  const auto first = std::ranges::max_element(inputs, {}, rankOf);
  if (first == inputs.end() || rankOf(*first) == 0) return inputs;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    if (&inputs[index] != &*first) inputs[index] = onGridOf(first->layout, inputs[index], *fields[index], run);
  }
  return inputs;
}

}  // namespace inventor_cuda
