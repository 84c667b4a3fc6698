#include <inventor_cuda/ExactField.h>
#include <inventor_cuda/FieldInfo.h>
#include <inventor_cuda/SoCudaScaleBar.h>

#include <cmath>

#include "inventor_cuda/drawing/Ticks.h"
#include "inventor_cuda/figures/Sheet.h"

using namespace inventor_cuda;

SO_CUDA_NODE_SOURCE(SoCudaScaleBar, SoCudaAnnotation)

SoCudaScaleBar::SoCudaScaleBar() {
  SO_NODE_CONSTRUCTOR(SoCudaScaleBar);
  SO_CUDA_ADD_FIELD(length, (0), "In the unit of the input; 0 chooses a round one", .range = FieldRange::atLeast(0),
                    .quantity = FieldInfo::Quantity::LENGTH);
}

void SoCudaScaleBar::draw(Sheet& sheet) const {
  const Matrix fromClip = algorithms::inverse(sheet.toClip).value_or(Matrix{});
  const auto placeAt = [&](double across) {
    const auto [x, y, z, w] = algorithms::product(fromClip, algorithms::Vector4{across, 0, sheet.focalDepth, 1});
    return algorithms::Double3{x / w, y / w, z / w};
  };
  const std::optional<Extent> width = distanceBetween(placeAt(-1), placeAt(1), sheet.layout.description.world);
  if (!width || !std::isnormal(width->length)) return;
  const Extent bar{length.getValue() > 0 ? asTyped(length.getValue()) : roundStepAbove(width->length / 10),
                   width->unit};
  const float pixels = std::round(static_cast<float>(std::min(bar.length / width->length, 2.0)) * sheet.size[0]);
  const Layout& layout = sheet.layout;
  const bool isOfLines = layout.description.world.axisUnits[0] == Unit::SECOND;
  const bool isOfSamples = layout.dimensions[1] > 1 && layout.description.meaning != Meaning::VECTORS &&
                           layout.spacing(0) == 1 && layout.spacing(1) == 1;
  const char* const counted = bar.unit != Unit::NONE ? "" : isOfLines ? " lines" : isOfSamples ? " samples" : "";

  Sketch& sketch = sheet.sketch;
  const SbVec2f start(sketch.em(), sketch.em());
  const SbVec2f end = start + SbVec2f(pixels, std::round(sketch.em() / 3));
  sketch.rectangle({start - SbVec2f(1, 1), end + SbVec2f(1, 1)}, sketch.background());
  sketch.rectangle({start, end}, sketch.ink());
  sketch.addRims();
  sheet.write(bar.text() + counted, {start[0], end[1] + sketch.em() / 2}, {0, 0}, sketch.ink());
}
