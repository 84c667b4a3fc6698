#include "inventor_cuda/formats/volumes/Nrrd.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "algorithms/core/Matrices.h"
#include "interop/Text.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/samples/Notes.h"
#include "inventor_cuda/formats/samples/Quantities.h"
#include "inventor_cuda/formats/volumes/NrrdData.h"

namespace inventor_cuda {
namespace {

using enum StoredType::Kind;
using Vectors = std::vector<std::vector<double>>;

struct NrrdType {
  StoredType::Kind kind;
  std::size_t bytes;
  std::string_view names;  ///< Each is between bars. We write the first.
};

constexpr std::array<NrrdType, 10> nrrdTypes{{
    {SIGNED, 1, "|int8|int8_t|signed char|"},
    {UNSIGNED, 1, "|uint8|uint8_t|uchar|unsigned char|"},
    {SIGNED, 2, "|int16|int16_t|short|short int|signed short|signed short int|"},
    {UNSIGNED, 2, "|uint16|uint16_t|ushort|unsigned short|unsigned short int|"},
    {SIGNED, 4, "|int32|int32_t|int|signed int|"},
    {UNSIGNED, 4, "|uint32|uint32_t|uint|unsigned int|"},
    {SIGNED, 8, "|int64|int64_t|longlong|long long|long long int|signed long long|signed long long int|"},
    {UNSIGNED, 8, "|uint64|uint64_t|ulonglong|unsigned long long|unsigned long long int|"},
    {REAL, 4, "|float|"},
    {REAL, 8, "|double|"},
}};

StoredType typeOf(const NrrdHeader& header) {
  const std::string name = fmt::to_string(fmt::join(wordsOf(lowerCase(header.text("type"))), " "));
  const auto* type = std::ranges::find_if(
      nrrdTypes, [&](const NrrdType& known) { return known.names.find('|' + name + '|') != std::string_view::npos; });
  if (type == nrrdTypes.end()) throw Error(fmt::format("the NRRD type {} is not supported", inQuotes(name)));
  if (hasTextEncoding(header) || type->bytes == 1) return {type->kind, type->bytes};
  const std::string endian = lowerCase(header.text("endian"));
  if (endian != "little" && endian != "big")
    throw Error(fmt::format("its endian is {}, not little or big", inQuotes(endian)));
  return {type->kind, type->bytes, endian == "big"};
}

std::vector<StoredAxis> sizesOf(const NrrdHeader& header) {
  const std::int64_t rank = header.integer("dimension");
  if (rank < 1 || rank > 16) throw Error(fmt::format("its dimension is {}, and NRRD has 1 to 16", rank));
  header.text("sizes");
  std::vector<StoredAxis> axes;
  for (const std::string& word : header.words("sizes", rank)) {
    const std::optional<std::int64_t> length = parseExactly<std::int64_t>(word);
    if (!length || *length < 1)
      throw Error(fmt::format("its size {} is not a count from 1, or overflows", inQuotes(word)));
    axes.push_back({StoredAxis::FRAME, *length});
  }
  return axes;
}

/// An axis is spatial if it has a direction, or if no axis has one and its kind allows it. Of the other axes, the first
/// short one that is not a list is the components, and the rest are frames.
void assignRoles(std::vector<StoredAxis>& axes, const std::vector<std::string>& kinds, const Vectors& directions,
                 int components) {
  const auto isUnknown = [](const std::string& kind) { return kind.empty() || kind == "???" || kind == "none"; };
  const bool hasDirections = std::ranges::any_of(directions, [](const auto& direction) { return !direction.empty(); });
  int spatial = 0;
  bool hasComponents = components == 1;
  for (std::size_t index = 0; index < axes.size(); ++index) {
    const std::string& kind = kinds[index];
    const bool isDomain = isUnknown(kind) || kind == "domain" || kind == "space";
    const bool isShort = axes[index].length > 1 && axes[index].length <= maxComponents;
    const bool seemsVector =
        index == 0 && isUnknown(kind) && (components > 0 ? components > 1 : isShort && axes.size() > 3);
    const bool isSpatial = hasDirections ? !directions[index].empty() && kind != "time" : isDomain && !seemsVector;
    const bool isSeries = kind == "list" || kind == "time" || (isDomain && index > 0);
    if (isSpatial && spatial < 3) {
      axes[index].role = static_cast<StoredAxis::Role>(spatial++);
    } else if (!hasComponents && isShort && (components > 0 ? axes[index].length == components : !isSeries)) {
      axes[index].role = StoredAxis::COMPONENT;
      hasComponents = true;
    }
    axes[index].holdsChannels = axes[index].role > StoredAxis::Z && kind != "time" && (kind == "list" || !isSeries);
  }
  // A list alone is one row, and not frames of one sample.
  const auto first = std::ranges::find(axes, StoredAxis::FRAME, &StoredAxis::role);
  if (spatial == 0 && first != axes.end()) *first = {StoredAxis::X, first->length};
}

/// Gives the axes that an image or a row lacks a unit step, at right angles to the others.
void completeAxes(Matrix& m, int given) {
  const auto setToCross = [&](int column, const std::array<double, 3>& a, const std::array<double, 3>& b) {
    const std::array cross{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
    for (int row = 0; row < 3; ++row) m[row][column] = cross[row] / std::hypot(cross[0], cross[1], cross[2]);
  };
  const auto column = [&](int axis) { return std::array{m[0][axis], m[1][axis], m[2][axis]}; };
  if (given == 1)
    setToCross(1, m[0][0] == 0 && m[1][0] == 0 ? std::array{1.0, 0.0, 0.0} : std::array{0.0, 0.0, 1.0}, column(0));
  if (given < 3) setToCross(2, column(0), column(1));
}

Matrix matrixFromDirections(const std::vector<StoredAxis>& axes, const Vectors& directions) {
  Matrix matrix = identityMatrix;
  const auto setColumn = [&](int column, const std::vector<double>& vector) {
    for (std::size_t row = 0; row < 3; ++row) matrix[row][column] = row < vector.size() ? vector[row] : 0;
  };
  int given = 0;
  for (std::size_t index = 0; index < axes.size(); ++index) {
    if (axes[index].role <= StoredAxis::Z) setColumn(given++, directions[index]);
  }
  completeAxes(matrix, given);
  return matrix;
}

/// The matrix from the file's anatomical space to right-anterior-superior. Nothing for other spaces.
std::optional<Matrix> toRasOf(const NrrdHeader& header) {
  const std::string space = header.has("space") ? lowerCase(header.text("space")) : "";
  if (space.starts_with("right") || space.starts_with("ras")) return identityMatrix;
  if (space.starts_with("lps") || (space.starts_with("left") && space.find("posterior") != std::string::npos))
    return fromLps;
  Matrix fromLas = identityMatrix;
  fromLas[0][0] = -1;
  return space.starts_with("left") || space.starts_with("las") ? std::optional(fromLas) : std::nullopt;
}

/// "space units" are those of the world's axes. With spacings alone, "units" are those of the array's.
std::array<Measure, 3> measuresOf(const NrrdHeader& header, const std::vector<StoredAxis>& axes, bool hasDirections) {
  std::array<Measure, 3> measures;
  std::ranges::transform(header.strings("space units", 3), measures.begin(), measureNamed);
  const std::vector<std::string> units = header.strings("units", axes.size());
  for (std::size_t index = 0; index < axes.size() && !hasDirections; ++index) {
    if (axes[index].role <= StoredAxis::Z && !units[index].empty())
      measures[axes[index].role] = measureNamed(units[index]);
  }
  return measures;
}

/// The frame that vectors are measured in. Its columns lie in the file's space.
Matrix measurementFrameOf(const NrrdHeader& header, int components) {
  Matrix frame = identityMatrix;
  if (!header.has("measurement frame") || components != 3 ||
      std::ranges::count(header.text("measurement frame"), '(') != 3)
    return frame;
  const Vectors columns = header.vectors("measurement frame", 3);
  for (int column = 0; column < 3; ++column) {
    for (std::size_t row = 0; row < 3 && columns[column].size() == 3; ++row) frame[row][column] = columns[column][row];
  }
  return frame;
}

Meaning meaningOf(const std::string& kind) {
  if (kind == "rgb-color" || kind == "rgba-color" || kind == "3-color" || kind == "4-color") return Meaning::COLORS;
  const bool isVector =
      kind.ends_with("vector") || kind.ends_with("gradient") || kind.ends_with("normal") || kind == "point";
  return isVector ? Meaning::VECTORS : Meaning::CHANNELS;
}

Matrix matrixFromSpacings(const NrrdHeader& header, const std::vector<StoredAxis>& axes) {
  const std::vector<double> spacings = header.reals("spacings", axes.size());
  const std::vector<double> lows = header.reals("axis mins", axes.size());
  const std::vector<double> highs = header.reals("axis maxs", axes.size());
  const std::vector<std::string> centers = header.words("centers", axes.size());
  Matrix matrix = identityMatrix;
  for (std::size_t index = 0; index < axes.size(); ++index) {
    const auto [axis, length, holdsChannels] = axes[index];
    if (axis > StoredAxis::Z) continue;
    // Teem takes an axis whose centring is unknown as one of cells.
    const bool isCells = centers[index] != "node";
    const double spread = (highs[index] - lows[index]) / static_cast<double>(isCells ? length : length - 1);
    setSpacing(matrix, axis, std::isnan(spacings[index]) ? spread : spacings[index]);
    if (std::isfinite(lows[index])) matrix[axis][3] = lows[index] + (isCells ? matrix[axis][axis] / 2 : 0);
  }
  return matrix;
}

std::string columnText(const Matrix& matrix, int column) {
  return fmt::format("({},{},{})", exactText(matrix[0][column]), exactText(matrix[1][column]),
                     exactText(matrix[2][column]));
}

void place(StoredArray& stored, const NrrdHeader& header, const Vectors& directions, FileFacts& facts) {
  const bool hasDirections = std::ranges::any_of(directions, [](const auto& direction) { return !direction.empty(); });
  Matrix matrix =
      hasDirections ? matrixFromDirections(stored.axes, directions) : matrixFromSpacings(header, stored.axes);
  const std::vector<double> origin = header.vectors("space origin", 1)[0];
  for (std::size_t row = 0; row < std::min<std::size_t>(origin.size(), 3); ++row) matrix[row][3] = origin[row];

  World world{unifyUnits(matrix, measuresOf(header, stored.axes, hasDirections))};
  world.isGiven = hasDirections || header.has("spacings") || matrix != identityMatrix;
  if (const std::optional<Matrix> toRas = toRasOf(header)) {
    matrix = algorithms::product(*toRas, matrix);
    world.space = World::anatomical;
  }
  if (isUsable(matrix)) {
    stored.matrix = matrix;
    stored.description.world = world;
  } else {
    facts.notices.emplace_back("its space directions span no volume, and were left out");
  }
}

/// Recognises files of InventorCuda's first release by their exact lines. They call every array anatomical.
bool isFromFirstRelease(std::string_view start) {
  const auto has = [&](std::string_view text) { return start.find(text) != std::string_view::npos; };
  return start.starts_with("NRRD0004\ntype: ") && has("\nspace: right-anterior-superior\nsizes: ") &&
         has(" domain\nendian: little\nencoding: raw\nspace origin: ");
}

const char* componentKindOf(const Layout& layout) {
  const Meaning meaning = layout.description.meaning;
  const bool isColors = meaning == Meaning::COLORS || (meaning == Meaning::VALUES && layout.type == ElementType::UINT8);
  if (isColors && layout.components >= 3) return layout.components == 3 ? "RGB-color" : "RGBA-color";
  // Channels are written as a list, since other programs rotate a vector along with its space.
  return meaning == Meaning::VECTORS || meaning == Meaning::VALUES ? "vector" : "list";
}

std::string spaceFieldsOf(const Layout& layout, const std::string& directions) {
  const World& world = layout.description.world;
  std::string fields =
      fmt::format("{}\nspace directions:{}\nspace origin: {}\n",
                  world.space == World::anatomical ? "space: right-anterior-superior" : "space dimension: 3",
                  directions, columnText(layout.matrix, 3));
  if (const auto [x, y, z] = world.axisUnits; world.axisUnits != World().axisUnits)
    fields += fmt::format("space units: \"{}\" \"{}\" \"{}\"\n", nameOf(x), nameOf(y), nameOf(z));
  if (layout.description.meaning == Meaning::VECTORS) fields += "measurement frame: (1,0,0) (0,1,0) (0,0,1)\n";
  return fields;
}

}  // namespace

Source openNrrd(Reading& reading) {
  reading.input = asUtf8(reading.input);
  const bool isOld = isFromFirstRelease(reading.input->peek(1024));
  const NrrdHeader header(*reading.input);
  StoredArray stored{typeOf(header), sizesOf(header)};
  std::vector<std::string> kinds = header.words("kinds", stored.axes.size());
  const Vectors directions = header.vectors("space directions", stored.axes.size());

  const bool isComplexPair = kinds[0] == "complex" && stored.axes[0].length == 2 && stored.type.kind == REAL;
  if (isComplexPair) {
    stored.type = {COMPLEX, 2 * stored.type.bytes, stored.type.isBigEndian};
    stored.axes[0].length = 1;
  }
  const auto notes = header.pairs().find(notesKey);
  const bool hasNotes = notes != header.pairs().end();
  // We write channels as a list, which from other programs is a series.
  for (std::string& kind : kinds) kind = hasNotes && kind == "list" ? "channels" : kind;
  assignRoles(stored.axes, kinds, directions, reading.options.components);
  place(stored, header, directions, reading.facts);
  // As in that release's NIfTI files, the matrix may be a placeholder.
  if (isOld) stored.description.world.definition = World::scanner;
  if (isOld && stored.matrix == identityMatrix) stored.description.world = {};

  Description& said = stored.description;
  const auto components = std::ranges::find(stored.axes, StoredAxis::COMPONENT, &StoredAxis::role);
  const int count = components == stored.axes.end() ? 1 : static_cast<int>(components->length);
  if (count > 1) said.meaning = meaningOf(kinds[components - stored.axes.begin()]);
  if (header.has("sample units")) said.valueUnit = header.text("sample units");
  std::erase(said.valueUnit, '"');
  // 3D Slicer's segmentations.
  if (count == 1 && header.pairs().contains("Segment0_ID")) said.meaning = Meaning::LABELS;
  if (hasNotes) applyNotes(notes->second, said);

  // A vector is turned whole, before a channel is picked from it.
  const bool holdsVectors = said.meaning == Meaning::VECTORS && count > 1 && count <= 3 && !isComplexPair;
  if (holdsVectors) components->holdsChannels = false;
  said.isDisplacement = holdsVectors && said.world.space == World::anatomical;
  reading.facts.otherFiles = nrrdDataFilesOf(reading, header);
  Source source =
      sourceOf(reading, stored, [&reading, header, stored] { return openNrrdData(reading, header, stored); });
  if (!holdsVectors) return source;
  return turned(source,
                algorithms::product(toRasOf(header).value_or(identityMatrix), measurementFrameOf(header, count)));
}

void writeNrrd(OutputFile& file, const SampleRuns& array) {
  const Layout& layout = array.layout;
  const StoredType part = StoredType::of(isComplex(layout.type) ? realTypeFor(layout.type) : layout.type);
  const std::string_view names = std::ranges::find_if(nrrdTypes, [&](const NrrdType& known) {
                                   return known.kind == part.kind && known.bytes == part.bytes;
                                 })->names;
  int rank = 0;
  std::string sizes;
  std::string kinds;
  std::string directions;
  const auto addAxis = [&](std::int64_t length, const char* kind, const std::string& direction) {
    ++rank;
    sizes += fmt::format(" {}", length);
    kinds += fmt::format(" {}", kind);
    directions += ' ' + direction;
  };
  if (isComplex(layout.type)) addAxis(2, "complex", "none");
  if (layout.components > 1) addAxis(layout.components, componentKindOf(layout), "none");
  for (int axis = 0; axis < 3; ++axis) addAxis(layout.dimensions[axis], "domain", columnText(layout.matrix, axis));
  const Description& said = layout.description;
  const bool hasSpace = layout.hasMatrix() || said.world.axisUnits != World().axisUnits;
  Description native{layout.components > 1 ? meaningOf(lowerCase(componentKindOf(layout))) : Meaning::VALUES};
  native.world.axisUnits = said.world.axisUnits;
  if (hasSpace && said.world.space == World::anatomical) native.world.space = World::anatomical;
  std::string notes;
  for (const char letter : notesOn(said, native)) notes.append(letter == '\\' ? 2 : 1, letter);
  if (notes.empty() && kinds.find("list") != std::string::npos) notes = "{}";

  file.write(fmt::format("NRRD0005\ntype: {}\ndimension: {}\nsizes:{}\nkinds:{}\nendian: little\nencoding: raw\n{}{}\n",
                         names.substr(1, names.find('|', 1) - 1), rank, sizes, kinds,
                         hasSpace ? spaceFieldsOf(layout, directions) : "",
                         notes.empty() ? "" : fmt::format("{}:={}\n", notesKey, notes)));
  array.writeTo(file);
}

}  // namespace inventor_cuda
