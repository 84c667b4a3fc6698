#include "editing/Sliders.h"

#include <Inventor/fields/SoFieldContainer.h>
#include <Inventor/fields/SoSFEnum.h>
#include <inventor_cuda/ErrorSource.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "scene/Layouts.h"

namespace viewer {
namespace {

using inventor_cuda::Layout;
using Slider = FieldView::Slider;

int choiceIn(const SoFieldContainer& object, const char* name) {
  const auto* field = dynamic_cast<const SoSFEnum*>(object.getField(name));
  return field ? field->getValue() : 0;
}

/// From one cycle over the array to one a sample.
Slider frequenciesOf(const Layout& layout, bool isInWorld) {
  Slider slider{INFINITY, 0, true};
  for (int axis = 0; axis < 3; ++axis) {
    const double spacing = isInWorld ? layout.spacing(axis) : 1;
    if (layout.dimensions[axis] < 2 || spacing <= 0) continue;
    slider.low = std::min(slider.low, 1 / (spacing * static_cast<double>(layout.dimensions[axis])));
    slider.high = std::max(slider.high, 1 / spacing);
  }
  return slider;
}

std::optional<Slider> usualSlider(const std::string& name) {
  if (name == "cutoff" || name.ends_with("Cutoff")) return Slider{0.001, 1, true};
  if (name == "opacity" || name == "transparency" || name == "shininess" || name == "ambientIntensity")
    return Slider{0, 1};
  if (name == "angle") return Slider{-std::numbers::pi, std::numbers::pi};
  return std::nullopt;
}

void suitToArray(FieldView& field, const SoFieldContainer& object, const ArrayFacts& array) {
  const Layout& layout = array.layout;
  const auto offer = [&](const Slider& slider, double whileUnset) {
    if (slider.low < slider.high && std::isfinite(slider.high - slider.low)) field.slider = slider;
    if (!field.isSet && std::isfinite(whileUnset)) field.values[0].numbers[0] = whileUnset;
  };
  if (field.slider && field.slider->isLogarithmic) {
    offer(frequenciesOf(layout, choiceIn(object, "units") != 0), NAN);
  } else if (field.name == "index") {
    const auto count = static_cast<double>(layout.dimensions.at(choiceIn(object, "axis") % 3));
    offer({0, count - 1}, std::floor(count / 2));
  } else if (field.name == "frame") {
    offer({0, static_cast<double>(array.frameCount - 1)}, NAN);
  } else if (field.name == "level") {
    offer({array.coloredRange[0], array.coloredRange[1]}, (array.coloredRange[0] + array.coloredRange[1]) / 2);
  } else if (field.name == "thickness") {
    const double side = std::cbrt(std::abs(layout.signedSampleVolume()));
    offer({side / 16, side * 256, true}, side);
  } else if (field.name == "height") {
    const Layout image = layout.asImage();
    const double side = std::max(image.spacing(0) * static_cast<double>(image.dimensions[0] - 1),
                                 image.spacing(1) * static_cast<double>(image.dimensions[1] - 1));
    offer({0, side / 2}, side / 10);
  }
}

}  // namespace

void suitToMeaning(FieldView& field, const SoFieldContainer& object, const ArrayFacts* array) {
  if (field.values.empty() || field.values[0].numbers.size() != 1) return;
  if (field.kind == FieldView::Kind::REALS) field.slider = usualSlider(field.name);
  // A stock node's height or index has nothing to do with the array.
  if (array && dynamic_cast<const inventor_cuda::ErrorSource*>(&object)) suitToArray(field, object, *array);
}

}  // namespace viewer
