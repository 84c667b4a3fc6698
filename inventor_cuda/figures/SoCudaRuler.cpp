#include <fmt/ranges.h>
#include <inventor_cuda/FieldInfo.h>
#include <inventor_cuda/SoCudaNode.h>
#include <inventor_cuda/SoCudaRuler.h>

#include <cmath>

#include "inventor_cuda/figures/Sheet.h"

using namespace inventor_cuda;

namespace {

World worldOf(const SoCudaRuler& ruler) {
  auto* array = dynamic_cast<SoCudaNode*>(ruler.input.getValue());
  return (array ? array->getLayout() : std::nullopt).value_or(Layout()).description.world;
}

std::optional<Extent> extentOf(const SoCudaRuler& ruler) {
  return distanceBetween(toDouble3(ruler.start.getExact()), toDouble3(ruler.end.getExact()), worldOf(ruler));
}

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaRuler, SoCudaAnnotation)

SoCudaRuler::SoCudaRuler() {
  SO_NODE_CONSTRUCTOR(SoCudaRuler);
  SO_CUDA_ADD_FIELD(start, (0, 0, 0), "One end, in the world of the input's matrix", .range = FieldRange::finite(),
                    .quantity = FieldInfo::Quantity::LENGTH);
  SO_CUDA_ADD_FIELD(end, (0, 0, 0), "The other end", .range = FieldRange::finite(),
                    .quantity = FieldInfo::Quantity::LENGTH);
}

std::optional<double> SoCudaRuler::getLength() const {
  const std::optional<Extent> extent = extentOf(*this);
  return extent ? std::optional(extent->length) : std::nullopt;
}

std::string SoCudaRuler::getText() const {
  if (const std::optional<Extent> extent = extentOf(*this)) return extent->text();
  std::vector<std::string> parts;
  for (int axis = 0; axis < 3; ++axis) {
    const double way = std::abs(end.getExact()[axis] - start.getExact()[axis]);
    if (way > 1e-9) parts.push_back(coordinateText(worldOf(*this), axis, way, 4));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

void SoCudaRuler::draw(Sheet& sheet) const {
  const std::optional<SbVec2f> from = sheet.pixelOf(toDouble3(start.getExact()));
  const std::optional<SbVec2f> to = sheet.pixelOf(toDouble3(end.getExact()));
  if (!from || !to || (*to - *from).length() < 1) return;
  Sketch& sketch = sheet.sketch;
  const SbVec2f way = (*to - *from) / (*to - *from).length();
  const SbVec2f above = way[0] < 0 ? SbVec2f(way[1], -way[0]) : SbVec2f(-way[1], way[0]);
  const SbColor color = isLightColor(sketch.ink()) ? SbColor(1, 0.85F, 0.2F) : SbColor(0.75F, 0.1F, 0.1F);
  sketch.addRims();
  sketch.line(*from, *to, 1.6F * sheet.thinLine(), color);
  for (const SbVec2f& tip : {*from, *to})
    sketch.line(tip - above * sketch.em() / 3, tip + above * sketch.em() / 3, 1.6F * sheet.thinLine(), color);
  sheet.write(getText(), (*from + *to) / 2 + above * 0.6F * sketch.em(), anchorTowards(above), color);
}
