#include "inventor_cuda/formats/samples/Notes.h"

#include <nlohmann/json.hpp>

namespace inventor_cuda {

using Json = nlohmann::json;

std::string notesOn(const Description& wanted, const Description& native) {
  Json notes = Json::object();
  const World& world = wanted.world;
  if (wanted.meaning != native.meaning) notes["meaning"] = nameOf(wanted.meaning);
  if (wanted.names != native.names) notes["names"] = wanted.names;
  if (wanted.valueUnit != native.valueUnit) notes["valueUnit"] = wanted.valueUnit;
  if (wanted.colors != native.colors) notes["colors"] = wanted.colors;
  if (world.axisUnits != native.world.axisUnits) {
    for (const Unit unit : world.axisUnits) notes["axisUnits"].push_back(nameOf(unit));
  }
  if (world.space != native.world.space) {
    notes["space"] = world.space;
    if (world.isMap()) notes["definition"] = world.definition;
  }
  return notes.empty() ? "" : notes.dump(-1, ' ', true, Json::error_handler_t::replace);
}

void applyNotes(std::string_view notes, Description& description) try {
  if (notes.empty()) return;
  const Json json = Json::parse(notes);
  Description noted = description;
  for (int index = 0; index <= static_cast<int>(Meaning::TABLE); ++index) {
    if (json.value("meaning", "") == nameOf(static_cast<Meaning>(index))) noted.meaning = static_cast<Meaning>(index);
  }
  noted.names = json.value("names", noted.names);
  noted.valueUnit = json.value("valueUnit", noted.valueUnit);
  noted.colors = json.value("colors", noted.colors);
  for (int axis = 0; axis < 3 && json.contains("axisUnits"); ++axis)
    noted.world.axisUnits[axis] = measureNamed(json.at("axisUnits").at(axis).get<std::string>()).unit;
  if (json.contains("space")) {
    noted.world.space = json.at("space").get<std::string>();
    noted.world.definition = json.value("definition", "");
  }
  description = noted;
} catch (const Json::exception&) {  // NOLINT(bugprone-empty-catch): it is somebody else's comment.
}

}  // namespace inventor_cuda
