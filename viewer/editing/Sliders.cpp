#include "editing/Sliders.h"

#include <Inventor/fields/SoFieldContainer.h>
#include <Inventor/fields/SoSFEnum.h>
#include <Inventor/fields/SoSFFloat.h>
#include <inventor_cuda/FieldInfo.h>
#include <inventor_cuda/toolkit/views/Layouts.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "Toolkit.h"

namespace viewer {
namespace {

using inventor_cuda::FieldInfo;
using inventor_cuda::Layout;
using Span = FieldInfo::Span;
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

/// Coin's own classes declare nothing.
std::optional<Slider> stockSlider(const std::string& name) {
  if (name == "transparency" || name == "shininess" || name == "ambientIntensity") return Slider{0, 1};
  if (name == "angle") return Slider{-std::numbers::pi, std::numbers::pi};
  return std::nullopt;
}

std::optional<Slider> declaredSlider(const FieldInfo& info) {
  const std::optional<inventor_cuda::FieldRange> ends = info.slider ? info.slider : info.range;
  // Wider ends only keep out what is absurd.
  constexpr double widest = 1e8;
  if (!ends || (!info.slider && ends->high - ends->low > widest)) return std::nullopt;
  const double low = ends->excludesLow ? std::lerp(ends->low, ends->high, 0.001) : ends->low;
  return Slider{low, ends->high, low > 0 && ends->high > 500 * low};
}

void suitToArray(FieldView& field, Span span, const SoFieldContainer& object, const ArrayFacts& array) {
  const Layout& layout = array.layout;
  const auto offer = [&](const Slider& slider, double whileUnset) {
    if (slider.low < slider.high && std::isfinite(slider.high - slider.low)) field.slider = slider;
    if (!field.isSet && std::isfinite(whileUnset)) field.values[0].numbers[0] = whileUnset;
  };
  if (span == Span::FREQUENCIES) {
    offer(frequenciesOf(layout, choiceIn(object, "units") != 0), NAN);
  } else if (span == Span::INDICES) {
    const auto count = static_cast<double>(layout.dimensions.at(choiceIn(object, "axis") % 3));
    offer({0, count - 1}, std::floor(count / 2));
  } else if (span == Span::FRAMES) {
    offer({0, static_cast<double>(array.frameCount - 1)}, NAN);
  } else if (span == Span::VALUES) {
    offer({array.coloredRange[0], array.coloredRange[1]}, (array.coloredRange[0] + array.coloredRange[1]) / 2);
  } else if (span == Span::LEVELS) {
    offer({array.inputRange[0], array.inputRange[1]}, array.level);
  } else if (span == Span::STRENGTHS) {
    const double width = array.inputRange[1] - array.inputRange[0];
    offer({width / 2000, width / 2, true}, array.level);
  } else if (span == Span::THICKNESSES) {
    const double side = std::cbrt(std::abs(layout.signedSampleVolume()));
    offer({side / 16, side * 256, true}, side);
  } else if (span == Span::HEIGHTS) {
    const Layout image = layout.asImage();
    const double side = std::max(image.spacing(0) * static_cast<double>(image.dimensions[0] - 1),
                                 image.spacing(1) * static_cast<double>(image.dimensions[1] - 1));
    const auto* exaggeration = dynamic_cast<const SoSFFloat*>(object.getField("exaggeration"));
    const bool isTrue = exaggeration && (!exaggeration->isDefault() ||
                                         (image.description.world.isMap() && !image.description.isSpectrum));
    const double now = isTrue ? exaggeration->getValue() * (array.statistics.max - array.statistics.min) : side / 10;
    offer({0, isTrue ? 5 * now : side / 2}, now);
  }
}

}  // namespace

void addSlider(FieldView& view, const SoField& field, const ArrayFacts* array) {
  if (view.values.empty() || view.values[0].numbers.size() != 1) return;
  if (const FieldInfo* info = inventor_cuda::infoOf(field)) {
    view.slider = declaredSlider(*info);
    if (array) suitToArray(view, info->span, *field.getContainer(), *array);
  } else if (view.kind == FieldView::Kind::REALS) {
    view.slider = stockSlider(view.name);
  }
}

}  // namespace viewer
