#include "editing/Inspecting.h"

#include <Inventor/engines/SoEngine.h>
#include <Inventor/engines/SoEngineOutput.h>
#include <Inventor/fields/SoFieldContainer.h>
#include <Inventor/fields/SoMField.h>
#include <Inventor/fields/SoSFEnum.h>
#include <Inventor/fields/SoSFFloat.h>
#include <inventor_cuda/FieldInfo.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaFile.h>
#include <inventor_cuda/toolkit/scene/FieldEdits.h>
#include <inventor_cuda/toolkit/views/Layouts.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <unordered_set>

#include "Toolkit.h"
#include "editing/Arrays.h"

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

/// Coin's own classes declare no ranges.
std::optional<Slider> stockSlider(const std::string& name) {
  if (name == "transparency" || name == "shininess" || name == "ambientIntensity") return Slider{0, 1};
  if (name == "angle") return Slider{-std::numbers::pi, std::numbers::pi};
  return std::nullopt;
}

std::optional<Slider> declaredSlider(const FieldInfo& info) {
  const std::optional<inventor_cuda::FieldRange> ends = info.slider ? info.slider : info.range;
  // A wider range only rejects absurd values, and would make a useless slider.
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

namespace {

using Kind = FieldView::Kind;

std::string driverOf(const SoField& field) {
  SoField* master = nullptr;
  SoEngineOutput* output = nullptr;
  if (field.getConnectedField(master)) return labelOf(*master->getContainer()) + '.' + nameOf(*master);
  return field.getConnectedEngine(output) ? labelOf(*output->getFieldContainer()) : "";
}

/// The object and all that leads to it. Putting one of them into its fields would make a cycle.
std::unordered_set<const SoFieldContainer*> holdersOf(const SceneIndex& scene, const SoFieldContainer& object) {
  std::unordered_set<const SoFieldContainer*> holders;
  for (std::vector<const SoFieldContainer*> open{&object}; !open.empty();) {
    const SoFieldContainer* const next = open.back();
    open.pop_back();
    if (!holders.insert(next).second) continue;
    for (const Link& link : scene.linksTo(*next)) open.push_back(link.from);
  }
  return holders;
}

void describeNodeField(const SceneIndex& scene, const SoSFNode& field, FieldView& view) {
  const SoNode* const held = field.getValue();
  view.node = idOf(held);
  view.values.push_back({{}, held ? labelOf(*held) : ""});
  view.takesColorMap = view.name == "colorMap" && drawsArray(*field.getContainer());
  const SoType wanted = takesArray(field)     ? SoCudaNode::getClassTypeId()
                        : view.name == "like" ? field.getContainer()->getTypeId()
                        : view.takesColorMap  ? SoCudaColorMap::getClassTypeId()
                        : held                ? held->getTypeId()
                                              : SoType::badType();
  if (wanted.isBad()) return;
  const auto holders = holdersOf(scene, *field.getContainer());
  constexpr std::size_t mostChoices = 200;
  for (const SoFieldContainer* other : scene.objects()) {
    if (view.nodes.size() == mostChoices) break;
    if (other->isOfType(wanted) && !holders.contains(other) && scene.includedFrom(*other).empty())
      view.nodes.push_back({idOf(other), labelOf(*other)});
  }
}

FieldView describeField(const SceneIndex& scene, const NamedField& named, const FieldPages& pages) {
  SoField& field = *named.field;
  FieldView view{named.name, kindOf(field), !field.isDefault() && !field.isIgnored()};
  const bool isOfEveryArray =
      view.name == "context" || view.name == "matrix" || view.name == "meaning" || view.name == "lengthUnit";
  view.isRare = !view.isSet && isOfEveryArray && dynamic_cast<SoCudaNode*>(field.getContainer());
  view.isRare |= drawsArray(*field.getContainer()) &&
                 (view.name.starts_with("wrap") || view.name == "model" || view.name == "bricked");
  view.driver = driverOf(field);
  view.help = helpOf(field);
  view.choices = choiceListOf(field);
  if (view.kind == Kind::NODE) describeNodeField(scene, static_cast<SoSFNode&>(field), view);
  if (view.kind == Kind::NODE || view.kind == Kind::TRIGGER || view.kind == Kind::TOO_LARGE) return view;

  if (const auto* many = dynamic_cast<const SoMField*>(&field)) view.count = many->getNum();
  const int count = view.count.value_or(1);
  if (const auto page = pages.find(view.name); page != pages.end())
    view.first = std::clamp(page->second, 0, std::max(count - FieldView::pageLength, 0));
  for (int item = view.first; item < std::min(view.first + FieldView::pageLength, count); ++item) {
    const std::string text = textOf(field, item);
    view.values.push_back({numbersIn(field, text), text});
  }
  return view;
}

std::string unitOf(const SoField& field, const ArrayFacts& array) {
  using inventor_cuda::FieldInfo;
  const FieldInfo* const info = inventor_cuda::infoOf(field);
  if (!info) return "";
  if (info->span == FieldInfo::Span::VALUES) return array.layout.description.valueUnit;
  if (info->span == FieldInfo::Span::LEVELS || info->span == FieldInfo::Span::STRENGTHS) return array.inputUnit;
  const SoField* const units = field.getContainer()->getField("units");
  const bool countsSamples =
      info->quantity == FieldInfo::Quantity::SAMPLES || (units && textOf(*const_cast<SoField*>(units), 0) == "SAMPLES");
  const std::string length = symbolOf(array.layout.description.world.lengthUnit());
  if (info->span == FieldInfo::Span::FREQUENCIES) return countsSamples ? "/sample" : length.empty() ? "" : '/' + length;
  return info->quantity == FieldInfo::Quantity::NONE ? "" : countsSamples ? "samples" : length;
}

/// Whether the field has any effect, given the node's other fields.
bool countsNow(const SoField& field) {
  const inventor_cuda::FieldInfo* const info = inventor_cuda::infoOf(field);
  const std::string words = info ? info->countsWith : "";
  SoField* const choice = field.getContainer()->getField(words.substr(0, words.find(' ')).c_str());
  return !choice || (words + ' ').find(' ' + textOf(*choice, 0) + ' ') != std::string::npos;
}

/// Adapts a field of SoCudaFile to the file that was read. Returns whether the field is of use for that file.
bool suitToFile(FieldView& field, const ArrayFacts& file) {
  if (field.name == "frame") return file.frameCount > 1;
  if (field.name == "level" && file.levelCount > 1) field.slider = {0, static_cast<double>(file.levelCount - 1)};
  if (field.name == "channel" && file.channelCount > 1) field.slider = {-1, static_cast<double>(file.channelCount - 1)};
  if (field.name == "level" || field.name == "channel") return field.slider.has_value();
  if (field.name.ends_with("lineByte"))
    return file.layout.description.world.axisUnits[0] == inventor_cuda::Unit::SECOND;
  if (field.name == "array" && file.arrayNames.size() > 1) {
    field.kind = Kind::CHOICE;
    field.choices = file.arrayNames;
  } else if (field.name != "filename") {
    field.isRare = !field.isSet;
  }
  return true;
}

ColorsView describeColors(const Subject& subject, const ArrayFacts* array) {
  SoCudaColorMap& map = *subject.colors;
  ColorsView view{idOf(&map)};
  if (map.range.getValue()[0] < map.range.getValue()[1]) view.range = map.range.getValue();
  constexpr int intervals = 60;
  for (int index = 0; index <= intervals; ++index)
    view.ramp.emplace_back(map.getColor(static_cast<float>(index) / intervals).getValue());
  const int channel = subject.coloredComponent.value_or(0);
  if (subject.isChannel && array && channel < array->layout.components &&
      (map.colors.getNum() == 1 || (map.colors.getNum() == 0 && map.map.isDefault()))) {
    const SbColor hue =
        map.colors.getNum() == 1 ? map.colors[0] : SoCudaColorMap::getChannelColor(array->layout, channel);
    for (int index = 0; index <= intervals; ++index) view.ramp[index] = hue * static_cast<float>(index) / intervals;
  }
  view.stops.assign(map.colors.getValues(0), map.colors.getValues(0) + map.colors.getNum());
  view.opacities.assign(map.opacity.getValues(0), map.opacity.getValues(0) + map.opacity.getNum());
  view.map = textOf(map.map, 0);
  view.maps = choiceListOf(map.map);
  view.isLogarithmic = map.scale.getValue() == SoCudaColorMap::LOG;
  view.growsDenser = isCompositeVolume(subject.shape);
  return view;
}

std::string summaryOf(SoType type) {
  static const std::vector<SoCuda::ClassInfo> classes = SoCuda::getClasses();
  const auto found = std::ranges::find(classes, type, &SoCuda::ClassInfo::type);
  return found == classes.end() ? "" : found->summary;
}

}  // namespace

Inspection inspect(const SceneIndex& scene, SoFieldContainer& object, const FieldPages& pages,
                   const ArrayFacts* array) {
  Inspection inspection{idOf(&object), object.getName().getString(), object.getTypeId().getName().getString(),
                        summaryOf(object.getTypeId()), scene.includedFrom(object)};
  for (const NamedField& field : fieldsOf(object)) {
    // The maps of channels are rows of the outline.
    if (field.name == "channelMaps") continue;
    const ArrayFacts* const facts = array && array->problem.empty() ? array : nullptr;
    FieldView view = describeField(scene, field, pages);
    addSlider(view, *field.field, facts);
    if (facts) view.unit = unitOf(*field.field, *facts);
    const bool isOfPlane = view.name == "axis" || view.name == "index" || view.name == "plane" || view.name == "like";
    const bool suitsFile = !facts || !dynamic_cast<SoCudaFile*>(&object) || suitToFile(view, *facts);
    if (view.isSet ||
        (countsNow(*field.field) && suitsFile && !(isOfPlane && drawsArray(object) && liesInPanes(scene, object))))
      inspection.fields.push_back(std::move(view));
  }
  // Put `source` last, since its many lines would push the parameters out of sight.
  std::ranges::stable_partition(inspection.fields, [](const FieldView& field) { return field.name != "source"; });
  if (const Subject subject = subjectOf(scene, object); subject.colors)
    inspection.colors = describeColors(subject, array);
  return inspection;
}

}  // namespace viewer
