#include "inventor_cuda/formats/points/Meshes.h"

#include <fmt/format.h>

#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/samples/Notes.h"
#include "inventor_cuda/formats/samples/Quantities.h"

namespace inventor_cuda {

Source inCommentedSpace(Source vectors, const std::vector<std::string>& comments) {
  Description& said = vectors.layout.description;
  bool isLps = false;
  for (const std::string& comment : comments) {
    isLps |= comment.find("SPACE=LPS") != std::string::npos;
    if (isLps || comment.find("SPACE=RAS") != std::string::npos) said.world.space = World::anatomical;
    if (comment.find("UNITS=mm") != std::string::npos) said.world.setLengthUnit(Unit::MILLIMETER);
    if (comment.starts_with(notesKey)) applyNotes(comment.substr(std::string_view(notesKey).size()), said);
  }
  return isLps ? turned(vectors, fromLps) : vectors;
}

std::vector<std::string> commentsOn(const World& world) {
  std::vector<std::string> comments;
  Description native;
  // Without this, 3D Slicer takes a model for left-posterior-superior.
  if (world.space == World::anatomical) comments.push_back("SPACE=" + (native.world.space = world.space));
  if (const std::string notes = notesOn({.world = world}, native); !notes.empty())
    comments.push_back(fmt::format("{} {}", notesKey, notes));
  return comments;
}

std::string chooseMeshArray(Reading& reading, std::vector<std::string> names) {
  std::string wanted = reading.options.array.empty() ? names[0] : reading.options.array;
  if (std::ranges::count(names, wanted) == 0)
    throw OptionError("array", fmt::format("it has no array {}, only {}", inQuotes(wanted), listed(names)));
  reading.facts.arrayNames = std::move(names);
  return wanted;
}

}  // namespace inventor_cuda
