#include "inventor_cuda/formats/volumes/MetaImage.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "inventor_cuda/formats/io/ByteOrder.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/FileNames.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/samples/Quantities.h"
#include "inventor_cuda/formats/volumes/NrrdData.h"

namespace inventor_cuda {
namespace meta {
namespace {

/// Lines of "Name = value". That of ElementDataFile is the last.
class Header {
 public:
  explicit Header(Input& file) {
    while (!fields_.contains("elementdatafile")) {
      const std::optional<std::string_view> taken = file.takeLine();
      if (!taken) throw Error("its header is truncated: it has no field ElementDataFile");
      const std::string_view line = trimmed(withoutByteOrderMark(*taken));
      if (line.empty() || line.starts_with('#') || line.starts_with("//")) continue;
      const std::size_t mark = line.find('=');
      if (mark == std::string_view::npos)
        throw Error(fmt::format("line {} of its header is no field: {}", file.linesTaken(), inQuotes(line)));
      fields_[lowerCase(trimmed(line.substr(0, mark)))] = trimmed(line.substr(mark + 1));
    }
  }

  /// The value of the first of these names that the header has, or empty.
  std::string text(std::string_view names) const {
    for (const std::string& name : wordsOf(lowerCase(names))) {
      if (fields_.contains(name)) return fields_.at(name);
    }
    return "";
  }

  bool says(std::string_view names, bool otherwise = false) const {
    return text(names).empty() ? otherwise : lowerCase(text(names)).starts_with('t') || text(names) == "1";
  }

  /// Reads as many numbers as `usual` has. Returns `usual` if the field is missing.
  std::vector<double> numbers(std::string_view names, std::vector<double> usual) const {
    const std::vector<std::string> words = wordsOf(text(names));
    for (std::size_t index = 0; !words.empty() && index < usual.size(); ++index) {
      const std::optional<double> number = words.size() >= usual.size() ? parseReal(words[index]) : std::nullopt;
      if (!number)
        throw Error(fmt::format("its field {} needs {} numbers, and holds {}", wordsOf(names)[0], usual.size(),
                                inQuotes(text(names))));
      usual[index] = *number;
    }
    return usual;
  }

  std::vector<std::int64_t> counts(const char* name, std::vector<double> usual, double most) const {
    std::vector<std::int64_t> found;
    for (const double number : numbers(name, std::move(usual))) {
      const bool isCount = number >= 1 && number <= most && number == std::floor(number);
      if (!isCount) throw Error(fmt::format("its field {} is missing or out of range: {}", name, inQuotes(text(name))));
      found.push_back(static_cast<std::int64_t>(number));
    }
    return found;
  }

 private:
  std::map<std::string, std::string> fields_;
};

StoredType typeOf(const Header& header) {
  using enum StoredType::Kind;
  static const std::map<std::string, StoredType> types{
      {"met_char", {SIGNED, 1}},         {"met_uchar", {UNSIGNED, 1}}, {"met_short", {SIGNED, 2}},
      {"met_ushort", {UNSIGNED, 2}},     {"met_int", {SIGNED, 4}},     {"met_uint", {UNSIGNED, 4}},
      {"met_long", {SIGNED, 4}},         {"met_ulong", {UNSIGNED, 4}}, {"met_long_long", {SIGNED, 8}},
      {"met_ulong_long", {UNSIGNED, 8}}, {"met_float", {REAL, 4}},     {"met_double", {REAL, 8}}};
  const std::string name = lowerCase(header.text("ElementType"));
  const auto found = types.find(name.substr(0, name.find("_array")));
  if (found == types.end())
    throw Error(fmt::format("the ElementType {} is not supported", inQuotes(header.text("ElementType"))));
  StoredType type = found->second;
  type.isBigEndian = header.says("BinaryData", true) && header.says("BinaryDataByteOrderMSB ElementByteOrderMSB");
  return type;
}

Matrix matrixOf(const Header& header, std::size_t rank) {
  std::vector<double> identity(rank * rank);
  for (std::size_t axis = 0; axis < rank; ++axis) identity[axis * rank + axis] = 1;
  const std::vector<double> directions = header.numbers("TransformMatrix Rotation Orientation", identity);
  const std::vector<double> spacing = header.numbers("ElementSpacing ElementSize", std::vector<double>(rank, 1));
  const std::vector<double> origin = header.numbers("Offset Position Origin", std::vector<double>(rank));
  Matrix matrix = identityMatrix;
  for (std::size_t row = 0; row < std::min<std::size_t>(rank, 3); ++row) {
    const double sign = rank >= 3 ? fromLps[row][row] : 1;
    for (std::size_t axis = 0; axis < std::min<std::size_t>(rank, 3); ++axis)
      matrix[row][axis] = 0 + sign * directions[axis * rank + row] * spacing[axis];
    matrix[row][3] = 0 + sign * origin[row];
  }
  return matrix;
}

/// Describes the storage as a NRRD header, since NRRD can store samples in all the ways that MetaImage can.
NrrdHeader storageOf(const Header& header, Input& file) {
  std::string place = toUtf8(header.text("ElementDataFile"));
  std::erase(place, '"');
  // Drop a Windows drive and folder, since the two files must have been moved from there.
  if (holdsAt(place, 1, ":\\") || holdsAt(place, 1, ":/")) place.erase(0, place.find_last_of("\\/") + 1);
  const bool isCompressed = header.says("CompressedData");
  std::string text = fmt::format("NRRD0004\nencoding: {}", !header.says("BinaryData", true) ? "ascii"
                                                           : isCompressed                   ? "gzip"
                                                                                            : "raw");
  if (lowerCase(place) != "local") {
    if (!isCompressed && !header.text("HeaderSize").empty()) text += "\nbyte skip: " + header.text("HeaderSize");
    const std::size_t words = NumberedName::parse(place) ? wordsOf(place).size() : 0;
    if (words == 1) place += " 1 " + wordsOf(header.text("DimSize")).back();
    text += fmt::format("\ndata file: {}{}", place, words == 1 || words == 3 ? " 1" : "");
    while (place.starts_with("LIST") && !file.isAtEnd()) text += fmt::format("\n{}", file.takeLine().value_or(""));
  }
  MemoryInput input(text + '\n');
  return NrrdHeader(input);
}

}  // namespace
}  // namespace meta

bool startsAsMetaImage(std::string_view start) {
  start = trimmed(withoutByteOrderMark(start));
  return (start.starts_with("ObjectType") || start.starts_with("NDims")) && start.find("DimSize") != std::string::npos;
}

Source openMetaImage(Reading& reading) {
  if (startsAsUtf16(reading.input->peek(4))) reading.input = asUtf8(reading.input);
  const meta::Header header(*reading.input);
  if (const std::string kind = header.text("ObjectType"); !kind.empty() && lowerCase(kind) != "image")
    throw Error(fmt::format("it holds a {}, and no image", inQuotes(kind)));
  const auto rank = static_cast<std::size_t>(header.counts("NDims", {0}, 10)[0]);
  const std::int64_t channels = header.counts("ElementNumberOfChannels", {1}, 1 << 20)[0];
  StoredArray stored{meta::typeOf(header),
                     {{channels <= maxComponents ? StoredAxis::COMPONENT : StoredAxis::FRAME, channels, true}},
                     meta::matrixOf(header, rank)};
  for (const std::int64_t length : header.counts("DimSize", std::vector<double>(rank), 0x1p40)) {
    const std::size_t axis = stored.axes.size() - 1;
    stored.axes.push_back({axis < 3 ? static_cast<StoredAxis::Role>(axis) : StoredAxis::FRAME, length});
  }
  Description& said = stored.description;
  said.meaning =
      stored.type == StoredType() && channels > 2 && channels <= maxComponents ? Meaning::COLORS : Meaning::CHANNELS;
  said.world.isGiven = true;
  if (rank >= 3) {
    said.world.space = World::anatomical;
    said.world.definition = World::scanner;
  }
  if (const Measure unit = measureNamed(header.text("DistanceUnits")); rank >= 3 || unit.unit != Unit::NONE) {
    const Measure length = unit.unit == Unit::NONE ? Measure{Unit::MILLIMETER} : unit;
    said.world.axisUnits = unifyUnits(stored.matrix, {length, length, length});
  }
  stored.chooseChannel(reading);

  const NrrdHeader storage = meta::storageOf(header, *reading.input);
  reading.facts.otherFiles = nrrdDataFilesOf(reading, storage);
  return unpacked(sourceOf(reading, stored, [=, &reading] { return openNrrdData(reading, storage, stored); }),
                  {header.numbers("ElementToIntensityFunctionSlope", {1})[0],
                   header.numbers("ElementToIntensityFunctionOffset", {0})[0]});
}

}  // namespace inventor_cuda
