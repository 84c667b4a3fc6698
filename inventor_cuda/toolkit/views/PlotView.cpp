#include <Inventor/nodes/SoBaseColor.h>
#include <Inventor/nodes/SoLightModel.h>
#include <inventor_cuda/SoCudaCalculator.h>
#include <inventor_cuda/SoCudaReduce.h>
#include <inventor_cuda/SoCudaShape.h>
#include <inventor_cuda/toolkit/views/DataViews.h>

namespace inventor_cuda::toolkit {
namespace {

SoCudaReduce* extremeOf(SoCudaNode& values, SoCudaReduce::Operation operation) {
  auto* extreme = new SoCudaReduce;
  extreme->input = &values;
  extreme->operation = operation;
  return extreme;
}

}  // namespace

SoCudaShape& addPlot(SoGroup& scene, SoCudaNode& values) {
  auto* finite = new SoCudaCalculator;
  finite->a = &values;
  finite->expression = "isfinite(a) ? a : nan";
  auto* vertices = new SoCudaCalculator;
  vertices->a = finite;
  vertices->b = extremeOf(*finite, SoCudaReduce::MIN);
  vertices->c = extremeOf(*finite, SoCudaReduce::MAX);
  vertices->expression.set1Value(0, "3 * x / (nx - 1)");
  vertices->expression.set1Value(1, "c > b ? (a - b) / (c - b) : 0");

  add<SoLightModel>(scene).model = SoLightModel::BASE_COLOR;
  add<SoBaseColor>(scene).rgb = SbColor(0.2F, 0.6F, 1);
  auto& plot = add<SoCudaShape>(scene);
  plot.shapeType = SoCudaShape::LINE_STRIP;
  plot.vertices = vertices;
  return plot;
}

}  // namespace inventor_cuda::toolkit
