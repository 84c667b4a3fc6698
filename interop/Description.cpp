#include "interop/Description.h"

#include <algorithm>

#include "interop/Text.h"

namespace inventor_cuda {

void World::setLengthUnit(Unit unit) {
  std::ranges::replace_if(axisUnits, [](Unit old) { return old != Unit::SECOND && old != Unit::DEGREE; }, unit);
}

Unit World::lengthUnit() const {
  const auto* found = std::ranges::find_if(axisUnits, [](Unit unit) { return metersIn(unit) > 0; });
  return found == axisUnits.end() ? Unit::NONE : *found;
}

Description Description::blended() const {
  Description result = *this;
  if (meaning == Meaning::LABELS) result.meaning = Meaning::VALUES;
  result.isOfRegions = false;
  result.valueUnit.clear();
  result.palette.reset();
  result.noDataValue.reset();
  result.window.reset();
  return result;
}

const char* nameOf(Meaning meaning) {
  return std::array{"VALUES", "COLORS", "CHANNELS", "VECTORS", "LABELS", "TABLE"}.at(static_cast<std::size_t>(meaning));
}

const char* nameOf(Unit unit) {
  return std::array{"", "m", "mm", "um", "nm", "angstrom", "s", "degree"}.at(static_cast<std::size_t>(unit));
}

const char* symbolOf(Unit unit) {
  return unit == Unit::MICROMETER ? "µm" : unit == Unit::ANGSTROM ? "Å" : unit == Unit::DEGREE ? "°" : nameOf(unit);
}

const char* nameOfAxis(const World& world, int axis) {
  if (world.axisUnits[axis] == Unit::SECOND) return "time";
  if (world.axisUnits[0] == Unit::SECOND && world.axisUnits[axis] == Unit::NONE)
    return axis == 1 ? "crossline" : "inline";
  if (world.axisUnits[0] == Unit::DEGREE) return std::array{"longitude", "latitude", "height"}.at(axis);
  return (world.isMap() ? std::array{"easting", "northing", "height"} : std::array{"x", "y", "z"}).at(axis);
}

double metersIn(Unit unit) {
  return std::array{0.0, 1.0, 1e-3, 1e-6, 1e-9, 1e-10, 0.0, 0.0}.at(static_cast<std::size_t>(unit));
}

Measure measureNamed(std::string_view name) {
  using enum Unit;
  struct Spellings {
    std::string_view names;  ///< Each is between bars.
    Measure measure;
  };
  constexpr std::array<Spellings, 13> known{{
      {"|km|kilometer|kilometre|", {METER, 1000}},
      {"|m|meter|metre|", {METER}},
      {"|ft|foot|feet|", {METER, 0.3048}},
      {"|in|inch|inches|", {MILLIMETER, 25.4}},
      {"|cm|centimeter|centimetre|", {MILLIMETER, 10}},
      {"|mm|millimeter|millimetre|", {MILLIMETER}},
      {"|um|\u00b5m|\u03bcm|micron|micrometer|micrometre|", {MICROMETER}},
      {"|nm|nanometer|nanometre|", {NANOMETER}},
      {"|a|\u00c5|\u212b|angstrom|", {ANGSTROM}},
      {"|pm|picometer|picometre|", {ANGSTROM, 0.01}},
      {"|s|sec|second|", {SECOND}},
      {"|ms|msec|millisecond|", {SECOND, 1e-3}},
      {"|deg|degree|\u00b0|", {DEGREE}},
  }};
  const std::string word = lowerCase(name);
  const std::string singular = word.size() > 3 && word.ends_with('s') ? word.substr(0, word.size() - 1) : word;
  for (const auto& [names, measure] : known) {
    if (names.find('|' + word + '|') != std::string_view::npos ||
        names.find('|' + singular + '|') != std::string_view::npos)
      return measure;
  }
  return {};
}

}  // namespace inventor_cuda
