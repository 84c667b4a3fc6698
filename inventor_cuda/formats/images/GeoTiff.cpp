#include "inventor_cuda/formats/images/GeoTiff.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <sstream>

#include "interop/Text.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/samples/Notes.h"
#include "inventor_cuda/formats/samples/Projection.h"
#include "inventor_cuda/formats/samples/StoredArray.h"

namespace inventor_cuda {
namespace {

using Json = nlohmann::json;

enum Key : std::uint16_t {
  MODEL_TYPE = 1024,
  RASTER_TYPE = 1025,
  CITATION = 1026,
  GEOGRAPHIC_TYPE = 2048,
  PROJECTED_TYPE = 3072,
  PROJECTED_CITATION = 3073,
  LINEAR_UNITS = 3076,
  VERTICAL_UNITS = 4099,
  FIRST_VERTICAL_KEY = 4096,
};

enum Code : std::uint16_t { PROJECTED = 1, GEOGRAPHIC = 2, PIXEL_IS_POINT = 2, METER = 9001, USER_DEFINED = 32767 };

struct Entry {
  int key;
  int tag;
  std::size_t count;
  std::size_t value;
};

std::vector<Entry> entriesOf(const GeoKeys& keys) {
  std::vector<Entry> entries;
  const std::vector<std::uint16_t>& words = keys.directory;
  for (std::size_t at = 4; at + 3 < words.size(); at += 4)
    entries.push_back({words[at], words[at + 1], words[at + 2], words[at + 3]});
  return entries;
}

std::string nameOfOwnProjection(const GeoKeys& keys) {
  std::string citation = "projection";
  std::string numbers;
  for (const auto [key, tag, count, value] : entriesOf(keys)) {
    if (tag == GEO_TEXTS && (key == CITATION || key == PROJECTED_CITATION) && value < keys.texts.size())
      citation = keys.texts.substr(value, std::min(count, keys.texts.find('|', value) - value));
    if (tag == GEO_TEXTS || key == RASTER_TYPE || key >= FIRST_VERTICAL_KEY) continue;
    const bool isReal = tag == GEO_DOUBLES && value < keys.doubles.size();
    numbers += fmt::format("{}={} ", key, exactText(isReal ? keys.doubles[value] : static_cast<double>(value)));
  }
  return nameOfProjection(citation, numbers);
}

}  // namespace

GeoKeys GeoKeys::of(const TiffFile& tiff) {
  const auto directory = tiff.foreignTag<std::uint16_t>(GEO_KEYS, TIFF_SHORT);
  const auto doubles = tiff.foreignTag<double>(GEO_DOUBLES, TIFF_DOUBLE);
  return {{directory.begin(), directory.end()}, {doubles.begin(), doubles.end()}, tiff.foreignText(GEO_TEXTS)};
}

GeoKeys GeoKeys::of(const World& world) {
  if (!world.isMap()) return {{1, 1, 0, 1, RASTER_TYPE, 0, 1, PIXEL_IS_POINT}};
  try {
    const Json json = Json::parse(world.definition);
    return {json.at("keys"), json.at("doubles"), json.at("texts")};
  } catch (const Json::exception&) {
    // The world has come from another format, and has no GeoTIFF keys.
    const auto code =
        world.space.starts_with("EPSG:") ? parseExactly<std::uint16_t>(world.space.substr(5)) : std::nullopt;
    if (!code) return {};
    const bool isGeographic = world.axisUnits[0] == Unit::DEGREE;
    return {{1, 1, 0, 2, MODEL_TYPE, 0, 1, isGeographic ? GEOGRAPHIC : PROJECTED,
             isGeographic ? GEOGRAPHIC_TYPE : PROJECTED_TYPE, 0, 1, *code}};
  }
}

std::optional<int> GeoKeys::find(int key) const {
  for (const Entry& entry : entriesOf(*this)) {
    if (entry.key == key && entry.tag == 0) return static_cast<int>(entry.value);
  }
  return std::nullopt;
}

bool GeoKeys::arePixelsPoints() const { return find(RASTER_TYPE) == PIXEL_IS_POINT; }

World GeoKeys::world() const {
  World world{.isGiven = true};
  if (directory == of(World()).directory) return world;

  const bool isProjected = find(MODEL_TYPE) == PROJECTED || find(PROJECTED_TYPE);
  const bool isGeographic = !isProjected && (find(MODEL_TYPE) == GEOGRAPHIC || find(GEOGRAPHIC_TYPE));
  const int code = find(isProjected ? PROJECTED_TYPE : GEOGRAPHIC_TYPE).value_or(USER_DEFINED);
  world.space = !isProjected && !isGeographic     ? std::string(World::anyMap)
                : code > 0 && code < USER_DEFINED ? fmt::format("EPSG:{}", code)
                                                  : nameOfOwnProjection(*this);
  const bool isUtm = code > 32600 && code <= 32760;
  if (isGeographic) world.axisUnits = {Unit::DEGREE, Unit::DEGREE};
  if (!isGeographic && find(LINEAR_UNITS).value_or(isUtm ? METER : 0) == METER) world.setLengthUnit(Unit::METER);
  if (find(VERTICAL_UNITS).value_or(METER) != METER) world.axisUnits[2] = Unit::NONE;
  if (!directory.empty()) {
    world.definition = Json{{"keys", directory}, {"doubles", doubles}, {"texts", texts}}.dump(
        -1, ' ', true, Json::error_handler_t::replace);
  }
  return world;
}

std::optional<Matrix> geographicMatrixOf(const TiffFile& tiff, const GeoKeys& keys) {
  const auto transformation = tiff.foreignTag<double>(GEO_TRANSFORMATION, TIFF_DOUBLE);
  const auto scale = tiff.foreignTag<double>(GEO_PIXEL_SCALE, TIFF_DOUBLE);
  const auto tie = tiff.foreignTag<double>(GEO_TIE_POINTS, TIFF_DOUBLE);
  Matrix m = identityMatrix;
  if (transformation.size() == 16) {
    for (int index = 0; index < 12; ++index) m[index / 4][index % 4] = transformation[index];
    if (m[0][2] == 0 && m[1][2] == 0 && m[2][2] == 0) m[2][2] = 1;
  } else if (scale.size() >= 2 && tie.size() >= 6) {
    m[0] = {scale[0], 0, 0, tie[3] - tie[0] * scale[0]};
    m[1] = {0, -scale[1], 0, tie[4] + tie[1] * scale[1]};
  } else {
    return std::nullopt;
  }
  for (int row = 0; row < 3 && !keys.arePixelsPoints(); ++row) m[row][3] += (m[row][0] + m[row][1]) / 2;
  return isUsable(m) ? std::optional(m) : std::nullopt;
}

Bands::Bands(const TiffFile& tiff, int count)
    : scales(count, 1), offsets(count, 0), noData(parseReal(trimmed(tiff.foreignText(GDAL_NO_DATA)))) {
  pugi::xml_document document;
  document.load_string(toUtf8(tiff.foreignText(GDAL_METADATA)).c_str());
  for (const pugi::xml_node item : document.child("GDALMetadata").children("Item")) {
    // GDAL escapes an item's text before it puts that into the XML, which escapes it again.
    pugi::xml_document unescaped;
    unescaped.load_string(item.child_value(), pugi::parse_default | pugi::parse_fragment);
    const std::string text = unescaped.child_value();
    if (item.attribute("name").value() == std::string_view(notesKey)) notes = text;

    const int band = item.attribute("sample").as_int(-1);
    const std::string role = lowerCase(item.attribute("role").value());
    if (band < 0 || band >= count) continue;
    if (role == "scale") scales[band] = parseReal(trimmed(text)).value_or(1);
    if (role == "offset") offsets[band] = parseReal(trimmed(text)).value_or(0);
    if (role == "unittype") unit = band == 0 || unit == text ? text : "";
    if (role == "description") {
      names.resize(count);
      names[band] = text;
    }
  }
}

std::string gdalMetadataWith(const std::vector<std::string>& bandNames, const std::string& notes) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("GDALMetadata");
  const auto textOf = [](const pugi::xml_node& node) {
    std::ostringstream text;
    node.print(text, "", pugi::format_raw);
    return text.str();
  };
  const auto add = [&](const char* name, const std::string& value) {
    pugi::xml_node item = root.append_child("Item");
    item.append_attribute("name") = name;
    item.text() = value.c_str();
    item.text() = textOf(item.first_child()).c_str();
    return item;
  };
  if (!notes.empty()) add(notesKey, notes);
  for (std::size_t band = 0; band < bandNames.size(); ++band) {
    pugi::xml_node item = add("DESCRIPTION", bandNames[band]);
    item.append_attribute("sample") = band;
    item.append_attribute("role") = "description";
  }
  return root.first_child() ? textOf(root) : "";
}

}  // namespace inventor_cuda
