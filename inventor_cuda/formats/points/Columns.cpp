#include "inventor_cuda/formats/points/Columns.h"

#include <fmt/format.h>

#include <algorithm>

#include "interop/Text.h"
#include "inventor_cuda/formats/io/Words.h"

namespace inventor_cuda {
namespace {

struct GroupNames {
  const char* array;
  std::size_t fewest;
  /// For each component, the names that it goes by, the best first.
  std::array<std::string_view, maxComponents> components;
};

constexpr std::array<GroupNames, 5> knownGroups{{
    {"vertices",
     2,
     {"x points0 posx xpos positionx xposition coordx xcoord xcoordinate coordinatex easting east longitude lon long "
      "lng",
      "y points1 posy ypos positiony yposition coordy ycoord ycoordinate coordinatey northing north latitude lat",
      "z points2 posz zpos positionz zposition coordz zcoord zcoordinate coordinatez elevation elev height altitude "
      "alt rl"}},
    // Surveyors' E and N count only as a pair.
    {"vertices", 2, {"e", "n", "z h rl elevation elev height"}},
    {"normals", 3, {"nx normalx normals0", "ny normaly normals1", "nz normalz normals2"}},
    {"colors", 3, {"red r diffusered rf", "green g diffusegreen gf", "blue b diffuseblue bf", "alpha diffusealpha"}},
    {"texCoords", 2, {"s textureu textures u", "t texturev texturet v"}},
}};

/// Only the letters and digits before a unit, as in "X (m)", "x [mm]" and "x/m".
std::string plainName(const std::string& name) {
  const std::size_t start = std::min(name.find_first_not_of("/#% \t"), name.size());
  std::string plain = lowerCase(name.substr(start, name.find_first_of("([/", start + 1) - start));
  for (const std::string_view unit : {"_m", "_mm", "_cm", "_km", "_um", "_nm", "_ft", "_deg"}) {
    if (plain.ends_with(unit)) plain.resize(plain.size() - unit.size());
  }
  std::erase_if(plain, [](char letter) { return letter >= 0 && !isDigit(letter) && (letter < 'a' || letter > 'z'); });
  return plain;
}

/// Accepts only units that need no conversion, since the numbers stay as they are.
Unit unitIn(const std::string& name) {
  const std::vector<std::string> angles = wordsOf("longitude lon long lng latitude lat");
  if (std::ranges::count(angles, plainName(name)) > 0) return Unit::DEGREE;
  const std::size_t start = name.find_last_of("([/_");
  if (start == std::string::npos) return Unit::NONE;
  const auto [unit, factor] =
      measureNamed(trimmed(name.substr(start + 1, name.find_first_of(")]", start) - start - 1)));
  return factor == 1 ? unit : Unit::NONE;
}

Columns::Group findGroup(const GroupNames& known, const std::vector<std::string>& plainNames) {
  Columns::Group group;
  for (const std::string_view choices : known.components) {
    const std::vector<std::string> names = wordsOf(choices);
    const auto name = std::ranges::find_first_of(names, plainNames);
    if (name == names.end()) break;
    group.push_back(std::ranges::find(plainNames, *name) - plainNames.begin());
  }
  return group;
}

}  // namespace

Columns::Columns(std::vector<std::string> names) : names_(std::move(names)) {
  std::vector<std::string> plainNames(names_.size());
  std::ranges::transform(names_, plainNames.begin(), plainName);
  for (const GroupNames& known : knownGroups) {
    Group group = findGroup(known, plainNames);
    if (group.size() >= known.fewest && !has(known.array)) add(known.array, std::move(group));
  }
}

bool Columns::has(const std::string& array) const {
  return std::ranges::any_of(groups_, [&](const auto& group) { return group.first == array; });
}

std::vector<std::string> Columns::arrayNames() const {
  std::vector<std::string> arrays;
  std::vector<bool> isGrouped(names_.size());
  for (const auto& [array, group] : groups_) {
    arrays.push_back(array);
    for (const std::size_t column : group) isGrouped[column] = true;
  }
  for (std::size_t column = 0; column < names_.size(); ++column) {
    if (!isGrouped[column] && !names_[column].empty()) arrays.push_back(names_[column]);
  }
  return arrays;
}

Columns::Group Columns::choose(const std::string& array, const std::vector<std::string>& offered) const {
  for (const auto& [name, group] : groups_) {
    if (name == (array.empty() ? "vertices" : array)) return group;
  }
  const auto find = [&](std::string_view wanted) {
    const auto exact = std::ranges::find(names_, wanted);
    const auto found = exact != names_.end() ? exact : std::ranges::find(names_, lowerCase(wanted), lowerCase);
    return wanted.empty() ? names_.size() : static_cast<std::size_t>(found - names_.begin());
  };
  if (find(array) < names_.size()) return {find(array)};
  Group group;
  for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = array.find(',', start);
    const std::string_view name = trimmed(std::string_view(array).substr(start, end - start));
    if (find(name) == names_.size()) {
      throw OptionError("array",
                        fmt::format("it has no array or column {}, only {}; its columns are {}",
                                    inQuotes(array.empty() ? "vertices" : name), listed(offered), listed(names_)));
    }
    group.push_back(find(name));
  }
  if (group.size() > maxComponents)
    throw OptionError("array", fmt::format("an array has at most {} columns", maxComponents));
  return group;
}

Description Columns::describe(const std::string& array, const Group& chosen) const {
  const bool areVertices = array.empty() || array == "vertices";
  Description description{areVertices || array == "normals" ? Meaning::VECTORS : Meaning::CHANNELS};
  for (const std::size_t column : chosen) description.names.push_back(names_[column]);
  for (std::size_t axis = 0; areVertices && axis < chosen.size(); ++axis)
    description.world.axisUnits.at(axis) = unitIn(names_[chosen[axis]]);
  return description;
}

bool isIndexName(const std::string& name) {
  const std::vector<std::string> names = wordsOf("id index idx i n no nr number point pointid row unnamed0");
  const std::string plain = plainName(name);
  return plain.empty() || std::ranges::find(names, plain) != names.end();
}

}  // namespace inventor_cuda
