#include <fmt/format.h>
#include <inventor_cuda/Evaluation.h>
#include <inventor_cuda/SoCudaHeightField.h>

#include <cmath>

#include "algorithms/mesh/HeightField.h"
#include "inventor_cuda/core/FieldChecks.h"
#include "inventor_cuda/core/Memo.h"
#include "inventor_cuda/drawing/CoinVectors.h"
#include "inventor_cuda/drawing/Coloring.h"
#include "inventor_cuda/drawing/LargeInput.h"
#include "inventor_cuda/drawing/Samples.h"
#include "inventor_cuda/drawing/Terrain.h"

using namespace inventor_cuda;
using namespace inventor_cuda::algorithms;

namespace {

/// The least and the greatest level. If no sample is finite, the first is greater than the second.
std::array<float, 2> levelRangeOf(Array& heights, const ScaleRule& rule) {
  const Statistics& finite = heights.bounds()[0];
  if (finite.count == 0) return {1, 0};
  const ValueScale scale = scaleOnHost(heights, rule);
  return {scale.apply(finite.min), scale.apply(finite.max)};
}

SbBox3f boundsOf(const std::array<float, 2>& levels, const HeightFrame& frame, Grid grid) {
  SbBox3f box;
  if (levels[0] > levels[1]) return box;
  for (const float level : levels) {
    for (const std::int64_t y : {std::int64_t{0}, grid.height - 1}) {
      for (const std::int64_t x : {std::int64_t{0}, grid.width - 1}) {
        const Float3 corner = frame.place(static_cast<float>(x), static_cast<float>(y), level);
        box.extendBy(toSbVec(corner));
      }
    }
  }
  return box;
}

SbPlane ceilingOf(const HeightFrame& frame, Double3 origin, float lowest, float highest) {
  const Float3 up = frame.up();
  const Float3 top = frame.place(0, 0, dot(frame.rise, up) > 0 ? highest : lowest);
  return {toSbVec(up), dot(up, top + origin.as<float>())};
}

/// Leaves each value as it is.
constexpr ScaleRule unscaled{0, 1, false};

struct Elevations {
  const ValueScale* scaleIn(Context& context) {
    auto* const scale = memory.reserveFor<ValueScale>(context, 1);
    resolveScale(context.stream(), unscaled, nullptr, 1, scale);
    return scale;
  }

  Buffer memory;
};

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaHeightField, SoCudaMeshShape)

SoCudaHeightField::SoCudaHeightField() {
  SO_NODE_CONSTRUCTOR(SoCudaHeightField);
  SO_CUDA_ADD_FIELD(input, (nullptr), "An image of heights");
  SO_CUDA_ADD_FIELD(colorMap, (nullptr), "An SoCudaColorMap; without one the material gives the colour");
  SO_CUDA_ADD_FIELD(height, (0),
                    "The world height of the range of values; until it is set, a map has true elevations, and any "
                    "other a tenth of its longer side",
                    .range = FieldRange::finite(), .span = FieldInfo::Span::HEIGHTS);
  SO_CUDA_ADD_FIELD(exaggeration, (1), "Multiplies true elevations", .range = FieldRange::finite());
  SO_CUDA_ADD_FIELD(bricked, (FALSE), "Reads only the bricks that the view needs, even if all would fit the budget");
}

Mesh SoCudaHeightField::describe(Memo& run, bool isForDrawing) const {
  const auto* map = settingsIn<SoCudaColorMap>(colorMap);
  const ScaleRule rule = ruleOf(map);
  const dataflow::StepPtr step = run.describe(input);
  const bool hasBricks = isForDrawing && step->layout.dimensions[2] == 1 && step->layout.sampleCount() > 0 &&
                         (bricked.getValue() || !Terrain::fitsWhole(*step));
  Array& heights = hasBricks ? Evaluation(run).state<LargeInput>().standInFor(step) : run.input(input, step);
  const ConstArrayView image = asImage(heights.view(), input);
  if (image.layout.components != 1) {
    throw FieldError(input, fmt::format("heights have one component, and this array has {}", image.layout.components));
  }
  auto& coloring = Evaluation(run).state<Coloring>();
  coloring.update(heights, map, rule);

  Colors colors = coloring.colors();
  colors.hidesInfinity = true;
  Mesh mesh;
  const Description& said = image.layout.description;
  const bool isTrue = !isSet(height) && (isSet(exaggeration) || (said.world.isMap() && !said.isSpectrum));
  const ValueScale* const scale = isTrue ? Evaluation(run).state<Elevations>().scaleIn(run.context()) : colors.scale;
  const HeightFrame frame = HeightFrame::of(
      mesh.placeAs(image.layout, isForDrawing),
      isTrue || isSet(height) ? std::optional((isTrue ? exaggeration : height).getValue()) : std::nullopt);
  const Grid grid{image.layout.dimensions[0], image.layout.dimensions[1]};
  const ScaleRule rise = isTrue ? unscaled : rule;
  const auto levelsOf = [&heights, rise] { return levelRangeOf(heights, rise); };
  Evaluation(run).state<Terrain>().update(
      run,
      {image, scale, map ? std::optional(colors) : std::nullopt, frame, mirroringOf(image.layout), &input, levelsOf},
      mesh);
  mesh.bounds = [levelsOf, frame, grid, origin = mesh.origin] {
    return movedBox(boundsOf(levelsOf(), frame, grid), origin);
  };
  mesh.isTranslucent = coloring.isTranslucent();
  mesh.legends = coloring.legends(said.valueUnit);
  mesh.sampled = heights.view();
  mesh.isTwoSided = true;
  const Statistics levels = isTrue ? heights.bounds()[0] : Statistics{.min = 0, .max = 1};
  mesh.ceiling = ceilingOf(frame, mesh.origin, static_cast<float>(levels.min), static_cast<float>(levels.max));
  mesh.isClockwise = frame.isMirrored;
  return mesh;
}
