#include "editing/Probe.h"

#include <Inventor/SoPickedPoint.h>
#include <Inventor/actions/SoRayPickAction.h>
#include <fmt/ranges.h>
#include <inventor_cuda/SoCudaDetail.h>
#include <inventor_cuda/toolkit/rendering/SceneQueries.h>
#include <inventor_cuda/toolkit/views/Layouts.h>

#include <algorithm>
#include <cmath>

#include "Toolkit.h"
#include "editing/Arrays.h"

namespace viewer {
namespace {

template <class Numbers>
std::string line(const char* title, const Numbers& numbers, std::size_t count = 3) {
  std::vector<double> shown(count);
  for (std::size_t index = 0; index < count; ++index) shown[index] = numbers[static_cast<int>(index)];
  return fmt::format("\n{} {:.7g}", title, fmt::join(shown, ", "));
}

std::string sampleLines(const SbVec3f& position, const SbVec3i32& index, const std::vector<double>& values) {
  return line("position", position) + line("index", index) + line("value", values, values.size());
}

/// Nothing outside it.
std::optional<SbVec3i32> nearestSample(const inventor_cuda::Layout& layout, const SbVec3d& place) {
  SbVec3i32 sample;
  for (int axis = 0; axis < 3; ++axis) {
    const double index = std::floor(indexAt(layout, place)[axis] + 0.5);
    const bool isInside = index >= 0 && index < static_cast<double>(layout.dimensions[axis]);
    if (!isInside) return std::nullopt;
    sample[axis] = static_cast<int>(index);
  }
  return sample;
}

}  // namespace

std::vector<double> valuesAt(SoCudaNode& array, const SbVec3d& place) {
  const std::optional<inventor_cuda::Layout> layout = layoutOf(array);
  const std::optional<SbVec3i32> index = layout ? nearestSample(*layout, place) : std::nullopt;
  return layout && index ? valuesOfSample(array, *layout, *index) : std::vector<double>();
}

namespace {

void writeValues(std::string& text, SoCudaNode& array, const SbVec3d& place) {
  const inventor_cuda::Description said = array.getLayout().value_or(inventor_cuda::Layout()).description;
  for (std::size_t part = 0; const double value : viewer::valuesAt(array, place)) {
    const std::string name = part < said.names.size() ? said.names[part] + ' ' : part == 0 ? labelOf(array) + ' ' : "";
    text += fmt::format("{}{:g}{}   ", name, value, said.valueUnit.empty() ? "" : ' ' + said.valueUnit);
    ++part;
  }
}

}  // namespace

std::string readoutAt(const std::vector<SoCudaNode*>& arrays, const SbVec3d& place) {
  const std::optional<inventor_cuda::Layout> layout = arrays.empty() ? std::nullopt : layoutOf(*arrays[0]);
  const std::optional<SbVec3i32> index = layout ? nearestSample(*layout, place) : std::nullopt;
  if (!layout || !index) return "";
  std::string text;
  for (SoCudaNode* array : arrays) writeValues(text, *array, place);
  const inventor_cuda::World& world = layout->description.world;
  const SbVec3d middle = placeIn(*layout, {1.0 * (*index)[0], 1.0 * (*index)[1], 1.0 * (*index)[2]});
  text += "at ";
  for (int axis = 0; axis < 3; ++axis) {
    if (axis == 2 && !isVolume(*layout) && middle[2] == 0) break;
    const inventor_cuda::Unit unit = world.axisUnits[axis];
    const int digits = std::abs(middle[axis]) < 1000 && unit != inventor_cuda::Unit::DEGREE ? 5 : 9;
    text += fmt::format("{} {:.{}g}{}{}, ", nameOfAxis(world, axis), std::round(middle[axis] * 1e9) / 1e9 + 0.0, digits,
                        unit == inventor_cuda::Unit::NONE ? "" : " ", symbolOf(unit));
  }
  return text + line("index", *index, layout->dimensions[2] > 1 ? 3 : 2).substr(1);
}

std::optional<Probe> probeAt(const Stage& stage, const SbVec2f& place) {
  SoRayPickAction pick{SbViewportRegion(stage.size())};
  pick.setNormalizedPoint({place[0], 1 - place[1]});
  pick.setRadius(3);
  pick.apply(&stage.root());
  const SoPickedPoint* hit = pick.getPickedPoint();
  if (!hit) return std::nullopt;
  const SoNode& shape = *hit->getPath()->getTail();

  if (const auto* detail = dynamic_cast<const SoCudaDetail*>(hit->getDetail())) {
    std::vector<double> values(detail->getNumValues());
    for (int component = 0; component < std::ssize(values); ++component)
      values[component] = detail->getValue(component);
    // The shape's own coordinates are those of its data.
    return Probe{idOf(&shape), hit->getPoint(),
                 labelOf(shape) + sampleLines(hit->getObjectPoint(), detail->getIndex(), values),
                 nodeIn<SoCudaNode>(shape, "input"), detail->getIndex()};
  }
  const std::optional<TexturePick> image = textureUnder(*hit);
  SbVec3f position;
  if (!image) {
    stage.placement().inverse().multVecMatrix(hit->getPoint(), position);
    return Probe{idOf(&shape), hit->getPoint(), labelOf(shape) + line("position", position)};
  }

  const auto& [texture, array, layout, index] = *image;
  toWorldOf(layout).multVecMatrix(SbVec3f(index), position);
  return Probe{idOf(texture), hit->getPoint(),
               labelOf(*array) + sampleLines(position, index, valuesOfSample(*array, layout, index)), array, index};
}

}  // namespace viewer
