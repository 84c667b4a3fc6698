#include <fmt/format.h>
#include <inventor_cuda/SoCudaResample.h>

#include <algorithm>
#include <cmath>

#include "algorithms/resample/Resample.h"
#include "inventor_cuda/compute/FilterFields.h"
#include "inventor_cuda/core/CommonGrid.h"

using namespace inventor_cuda;

namespace {

static_assert(SoCudaResample::CUBIC == static_cast<int>(algorithms::Interpolation::CUBIC));

/// The new grid starts at the same outer corner, and covers as much as whole samples can.
Layout gridWith(const ExactVec3f& spacing, Layout grid) {
  for (int axis = 0; axis < 3; ++axis) {
    const double step = spacing.getExact()[axis];
    if (step == 0 || grid.dimensions[axis] == 1) continue;

    const double factor = step / spacingAlong(axis, grid, spacing);
    const double length = std::max(std::round(static_cast<double>(grid.dimensions[axis]) / factor), 1.0);
    if (length > INT32_MAX)
      throw FieldError(spacing,
                       fmt::format("{:g} is too small: it gives {:g} samples along {}", step, length, "xyz"[axis]));
    // A single sample that is wider than the array lies in its middle.
    const double shift = (std::min(factor, static_cast<double>(grid.dimensions[axis])) - 1) / 2;
    grid.dimensions[axis] = static_cast<std::int64_t>(length);
    for (auto& row : grid.matrix) {
      row[3] += row[axis] * shift;
      row[axis] *= factor;
    }
  }
  grid.description.world.lineage = lineageAfterMoving(grid);
  return grid;
}

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaResample, SoCudaNode)

SoCudaResample::SoCudaResample() {
  SO_NODE_CONSTRUCTOR(SoCudaResample);
  SO_CUDA_ADD_FIELD(input, (nullptr), "The array to resample");
  SO_CUDA_ADD_FIELD(like, (nullptr), "The array whose dimensions and matrix the result gets");
  SO_CUDA_ADD_FIELD(spacing, (0, 0, 0),
                    "In place of like: the new steps, in the unit of the input's matrix; 0 leaves an axis alone",
                    .range = FieldRange::atLeast(0), .quantity = FieldInfo::Quantity::LENGTH);
  SO_CUDA_ADD_FIELD(interpolation, (AUTO),
                    "AUTO is NEAREST for labels, and else LINEAR after smoothing the axes that shrink");
  defineEnum(interpolation, {"AUTO", "NEAREST", "LINEAR", "CUBIC"});
}

void SoCudaResample::compute(Evaluation& run) const {
  const Operand source = run.describe(input);
  if (source.layout().sampleCount() == 0) throw FieldError(input, "the array is empty, so it cannot be sampled");
  if (like.getValue() && spacing.getValue() != SbVec3f(0, 0, 0))
    throw FieldError(spacing, "it is set, and so is like; give one of them");
  const Layout grid = like.getValue() ? run.describe(like).layout() : gridWith(spacing, source.layout());

  const algorithms::Resampling task(source.layout(), grid.dimensions, indicesOf(source.layout(), grid, input),
                                    static_cast<algorithms::Interpolation>(interpolation.getValue()));
  const World& own = source.layout().description.world;
  const World& other = grid.description.world;
  const bool isOneUnplaced = source.layout().hasMatrix() != grid.hasMatrix() ||
                             (own.lengthUnit() == Unit::NONE) != (other.lengthUnit() == Unit::NONE);
  if (isOneUnplaced && (own.isPicture || other.isPicture))
    run.notice(
        "only one of its inputs has a measured place, so they may not belong together as they lie; `matrix` places the "
        "other");
  if (task.coveredShare() == 0) run.notice("its inputs lie apart in the world, so the result has no samples");
  Layout layout = task.isOfLabels() ? source.layout() : source.layout().asFiltered();
  if (!task.blends()) layout.description = source.layout().description;
  layout.dimensions = grid.dimensions;
  layout.matrix = grid.matrix;
  layout.description.world = grid.description.world;
  if (!like.getValue()) run.blameForSize(spacing);
  run.apply(Resample(task), {source}, layout);
}
