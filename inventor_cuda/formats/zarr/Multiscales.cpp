#include "inventor_cuda/formats/zarr/Multiscales.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "algorithms/core/Elements.h"
#include "algorithms/core/Matrices.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/samples/Notes.h"
#include "inventor_cuda/formats/samples/Quantities.h"

namespace inventor_cuda::zarr {
namespace {

constexpr Color white{255, 255, 255};

/// From an index along one axis to the world.
struct Placement {
  double scale = 1;
  double shift = 0;
};

/// Applies the "coordinateTransformations" of `owner` after `placement`.
Placement transformed(Placement placement, const Json& owner, int axis, std::size_t axisCount) {
  for (const Json& step : member(owner, "coordinateTransformations")) {
    const std::string type = textOf(member(step, "type"));
    if (type == "identity") continue;
    if (type != "scale" && type != "translation")
      throw Error(fmt::format("its transformation {} is not supported", inQuotes(type)));
    const Json& numbers = member(step, type.c_str());
    if (numbers.size() != axisCount || !item(numbers, axis).is_number())
      throw Error(fmt::format("its {} does not list a number for each of its {} axes", type, axisCount));
    const auto number = item(numbers, axis).get<double>();
    // Some writers give a scale of 0 for an axis of one sample.
    if (number == 0) continue;
    placement = type == "scale" ? Placement{placement.scale * number, placement.shift * number}
                                : Placement{placement.scale, placement.shift + number};
  }
  return placement;
}

Color colorIn(const std::string& text) {
  const std::string digits = text.substr(text.starts_with('#') ? 1 : 0, 6);
  std::uint32_t color = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), color, 16).ptr - digits.data() != 6) return white;
  return {static_cast<std::uint8_t>(color >> 16), static_cast<std::uint8_t>(color >> 8),
          static_cast<std::uint8_t>(color)};
}

std::string digitsOf(const Color& color) {
  std::string digits;
  for (const std::uint8_t part : color) {
    for (const int half : {part >> 4, part & 15}) digits += "0123456789ABCDEF"[half];
  }
  return digits;
}

void readChannels(const Json& omero, Description& said) {
  for (const Json& channel : member(omero, "channels")) {
    said.names.push_back(textOf(member(channel, "label")));
    said.colors.push_back(colorIn(textOf(member(channel, "color"))));
  }
  if (std::ranges::all_of(said.names, &std::string::empty)) said.names.clear();
  if (std::ranges::count(said.colors, white) == std::ssize(said.colors)) said.colors.clear();
}

/// An axis that the array lacks gets the unit of the others.
void completeUnits(World& world, int axisCount) {
  std::fill(world.axisUnits.begin() + axisCount, world.axisUnits.end(), world.lengthUnit());
}

bool isSet(const Json& object, const char* key) {
  return member(object, key).is_boolean() && member(object, key).get<bool>();
}

/// `toFull` leads from the indices of the level to those of the full size.
void readOwnAttribute(const Json& own, const Matrix& toFull, Layout& layout) {
  Description& said = layout.description;
  applyNotes(own.dump(-1, ' ', true, Json::error_handler_t::replace), said);
  said.world.isGiven = !isSet(own, "hasNoMatrix");
  said.world.isPicture = isSet(own, "isPicture");
  said.isSpectrum = isSet(own, "isSpectrum");
  said.isDisplacement = isSet(own, "isDisplacement");
  said.isOfRegions = isSet(own, "isOfRegions") && layout.type == ElementType::FLOAT;
  std::vector<Color> palette;
  for (const Json& color : member(own, "palette")) palette.push_back(colorIn(textOf(color)));
  if (!palette.empty()) said.palette = std::make_shared<const std::vector<Color>>(std::move(palette));

  Matrix matrix = identityMatrix;
  for (std::size_t index = 0; index < 12; ++index) {
    const Json& number = item(member(own, "matrix"), index);
    if (!number.is_number()) return;
    matrix[index / 4][index % 4] = number.get<double>();
  }
  layout.matrix = algorithms::product(matrix, toFull);
}

/// `native` is what OME's attributes say.
Json ownAttributeFor(const Layout& layout, const Layout& native) {
  const Description& said = layout.description;
  const std::string notes = notesOn(said, native.description);
  Json own = notes.empty() ? Json::object() : Json::parse(notes);
  for (const auto& [key, isTrue] : {std::pair{"hasNoMatrix", !layout.hasMatrix()},
                                    {"isPicture", said.world.isPicture},
                                    {"isSpectrum", said.isSpectrum},
                                    {"isDisplacement", said.isDisplacement},
                                    {"isOfRegions", said.isOfRegions}}) {
    if (isTrue) own[key] = true;
  }
  for (std::size_t index = 0; said.palette && index < said.palette->size(); ++index)
    own["palette"].push_back(digitsOf((*said.palette)[index]));
  for (std::size_t index = 0; layout.matrix != native.matrix && index < 12; ++index)
    own["matrix"].push_back(layout.matrix[index / 4][index % 4]);
  return own;
}

Json omeroFor(const Layout& layout, const std::vector<Window>& windows) {
  constexpr std::array<Color, maxComponents> usual{{{255, 0, 0}, {0, 255, 0}, {0, 0, 255}, white}};
  const Description& said = layout.description;
  const bool isGrey = layout.components == 1 || (layout.components == 2 && said.meaning == Meaning::COLORS);
  Json omero;
  for (int index = 0; index < layout.components; ++index) {
    Json& channel = omero["channels"][index];
    if (!said.names.empty() && said.meaning != Meaning::TABLE) channel["label"] = said.names[index];
    channel["color"] = digitsOf(!said.colors.empty() ? said.colors[index] : isGrey ? white : usual.at(index));
    channel["active"] = true;
    Json& window = channel["window"];
    window["min"] = window["start"] = windows[index][0];
    window["max"] = window["end"] = windows[index][1];
    // min and max bound a viewer's slider. Use the type's limits, since the full size has peaks that the coarsest level
    // lacks.
    algorithms::visitRealType(algorithms::partTypeOf(layout.type), [&](auto tag) {
      using Limits = std::numeric_limits<typename decltype(tag)::Type>;
      if (!Limits::is_integer) return;
      window["min"] = Limits::lowest();
      window["max"] = Limits::max();
    });
  }
  return omero;
}

/// `matrix` is that of the full size, and only scales and shifts.
Json datasetFor(const std::vector<std::string>& axisNames, const Matrix& matrix, const Dimensions& stride) {
  Json dataset;
  Json& steps = dataset["coordinateTransformations"];
  steps[0]["type"] = "scale";
  steps[1]["type"] = "translation";
  for (const std::string& name : axisNames) {
    Placement placement;
    if (name != "c") {
      const int axis = name[0] - 'x';
      const double scale = matrix[axis][axis] * static_cast<double>(stride[axis]);
      // A sample lies in the middle of those that it stands for.
      placement = {scale, matrix[axis][3] + (scale - matrix[axis][axis]) / 2};
    }
    steps[0]["scale"].push_back(placement.scale);
    steps[1]["translation"].push_back(placement.shift);
  }
  return dataset;
}

}  // namespace

std::vector<Axis> axesIn(const Json& list) {
  std::vector<Axis> axes;
  for (const Json& given : list) {
    Axis axis{Axis::SPACE, lowerCase(textOf(given.is_object() ? member(given, "name") : given)),
              textOf(member(given, "unit"))};
    const std::string type = textOf(member(given, "type"));
    const std::string& word = type.empty() ? axis.name : type;
    if (word == "c" || word == "channel" || word == "band") {
      axis.kind = Axis::CHANNEL;
    } else if (word == "t" || word == "time" || (!type.empty() && type != "space")) {
      axis.kind = Axis::OTHER;
    }
    axes.push_back(axis);
  }
  return axes;
}

Multiscales::Multiscales(const Node& group) : group_(group), image_(item(group.ome("multiscales"), 0)) {
  if (image_.contains("coordinateSystems"))
    throw Error(fmt::format("OME-Zarr {} is not supported; the newest is 0.5", inQuotes(textOf(group.ome("version")))));
  // Before 0.3 there were always these five.
  axes = axesIn(image_.contains("axes") ? member(image_, "axes") : Json::parse(R"(["t", "c", "z", "y", "x"])"));
  for (const Json& dataset : member(image_, "datasets")) paths.push_back(textOf(member(dataset, "path")));
  constexpr std::size_t mostLevels = 200;
  if (paths.empty() || paths.size() > mostLevels)
    throw Error(fmt::format("its multiscales list {} datasets", paths.size()));
}

void Multiscales::describe(Layout& layout, std::size_t level, const std::array<int, 4>& spaceAxes,
                           const std::array<double, 3>& shrinkage) const {
  const Json& datasets = member(image_, "datasets");
  const bool hasScales = item(datasets, level).contains("coordinateTransformations");
  std::string letters;
  for (int own = 0; own < 3 && spaceAxes[own] >= 0; ++own)
    letters += axes[spaceAxes[own]].name.size() == 1 ? axes[spaceAxes[own]].name : "?";
  const bool areNamed = std::ranges::is_permutation(letters, std::string_view("xyz", letters.size()));

  Matrix toFull = identityMatrix;
  std::array<Measure, 3> measures{};
  for (int own = 0; own < std::ssize(letters); ++own) {
    const int axis = spaceAxes[own];
    const Placement full = transformed({}, item(datasets, 0), axis, axes.size());
    const Placement inImage =
        hasScales ? transformed({}, item(datasets, level), axis, axes.size())
                  : Placement{full.scale * shrinkage[own], full.shift + full.scale * (shrinkage[own] - 1) / 2};
    toFull[own][own] = inImage.scale / full.scale;
    toFull[own][3] = (inImage.shift - full.shift) / full.scale;

    const int row = areNamed ? letters[own] - 'x' : own;
    const Placement inWorld = transformed(inImage, image_, axis, axes.size());
    layout.matrix[row] = {0, 0, 0, inWorld.shift};
    layout.matrix[row][own] = inWorld.scale;
    measures[row] = measureNamed(axes[axis].unit);
  }

  Description& said = layout.description;
  said.world = {.axisUnits = unifyUnits(layout.matrix, measures), .isGiven = hasScales};
  completeUnits(said.world, static_cast<int>(letters.size()));
  readChannels(group_.ome("omero"), said);
  if (!group_.ome("image-label").is_null()) said.meaning = Meaning::LABELS;
  if (const Json& own = member(group_.attributes, notesKey); own.is_object()) readOwnAttribute(own, toFull, layout);
}

std::vector<std::string> axisNamesFor(const Layout& layout) {
  std::vector<std::string> names{"y", "x"};
  if (layout.dimensions[2] > 1) names.insert(names.begin(), "z");
  if (layout.components > 1) names.insert(names.begin(), "c");
  return names;
}

Json attributesFor(const Layout& layout, const std::vector<Dimensions>& strides, const std::vector<Window>& windows) {
  // In the order of Unit.
  constexpr std::array unitNames{"", "meter", "millimeter", "micrometer", "nanometer", "angstrom"};
  const Description& said = layout.description;
  const std::vector<std::string> names = axisNamesFor(layout);
  Layout native{.description = {layout.components > 1 ? Meaning::CHANNELS : Meaning::VALUES}};
  Json attributes;
  Json& ome = attributes["ome"];
  ome["version"] = "0.5";
  Json& image = ome["multiscales"][0];
  for (const std::string& name : names) {
    Json& described = image["axes"].emplace_back();
    described["name"] = name;
    described["type"] = name == "c" ? "channel" : "space";
    if (name == "c") continue;
    const int axis = name[0] - 'x';
    native.matrix[axis][axis] = std::isnormal(layout.spacing(axis)) ? layout.spacing(axis) : 1;
    native.matrix[axis][3] = std::isfinite(layout.matrix[axis][3]) ? layout.matrix[axis][3] : 0;
    const Unit unit = said.world.axisUnits[axis];
    if (metersIn(unit) == 0 || unit != said.world.lengthUnit()) continue;
    described["unit"] = unitNames.at(static_cast<std::size_t>(unit));
    native.description.world.axisUnits[axis] = unit;
  }
  completeUnits(native.description.world, layout.dimensions[2] > 1 ? 3 : 2);
  for (std::size_t level = 0; level < strides.size(); ++level)
    image["datasets"].emplace_back(datasetFor(names, native.matrix, strides[level]))["path"] = std::to_string(level);

  if (layout.components > 1 || !said.names.empty() || !said.colors.empty())
    readChannels(ome["omero"] = omeroFor(layout, windows), native.description);
  if (said.meaning == Meaning::LABELS && isInteger(layout.type)) {
    ome["image-label"] = Json::object();
    native.description.meaning = Meaning::LABELS;
  }
  if (Json own = ownAttributeFor(layout, native); !own.empty()) attributes[notesKey] = std::move(own);
  return attributes;
}

}  // namespace inventor_cuda::zarr
