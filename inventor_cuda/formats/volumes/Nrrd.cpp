#include "inventor_cuda/formats/volumes/Nrrd.h"

#include <algorithm>
#include <cmath>

#include "interop/Text.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/Words.h"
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

constexpr std::array<NrrdType, 10> types{{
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
  std::string name;
  for (const std::string& word : wordsOf(lowerCase(header.text("type")))) name += (name.empty() ? "" : " ") + word;
  const auto* type = std::ranges::find_if(
      types, [&](const NrrdType& known) { return known.names.find('|' + name + '|') != std::string_view::npos; });
  if (type == types.end()) throw Error(concat("the NRRD type ", inQuotes(name), " is not supported"));
  if (hasTextEncoding(header) || type->bytes == 1) return {type->kind, type->bytes};
  const std::string endian = lowerCase(header.text("endian"));
  if (endian != "little" && endian != "big")
    throw Error(concat("its endian is ", inQuotes(endian), ", not little or big"));
  return {type->kind, type->bytes, endian == "big"};
}

std::vector<StoredAxis> sizesOf(const NrrdHeader& header) {
  const std::int64_t rank = header.integer("dimension");
  if (rank < 1 || rank > 16) throw Error(concat("its dimension is ", rank, ", and NRRD has 1 to 16"));
  header.text("sizes");
  std::vector<StoredAxis> axes;
  for (const std::string& word : header.words("sizes", rank)) {
    const std::optional<std::int64_t> length = parseExactly<std::int64_t>(word);
    if (!length || *length < 1)
      throw Error(concat("its size ", inQuotes(word), " is not a count from 1, or overflows"));
    axes.push_back({StoredAxis::FRAME, *length});
  }
  return axes;
}

/// An axis is in space if it has a direction, or if no axis has and its kind allows. Of the others, the first
/// short one that is no list is the components, and the rest are frames.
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
  }
  // A list alone is one row, and not frames of one sample.
  const auto first = std::ranges::find(axes, StoredAxis::FRAME, &StoredAxis::role);
  if (spatial == 0 && first != axes.end()) first->role = StoredAxis::X;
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

/// Applies the origin, and turns an anatomical space into right-anterior-superior.
Matrix placedInSpace(Matrix matrix, const NrrdHeader& header) {
  const std::vector<double> origin = header.vectors("space origin", 1)[0];
  for (std::size_t row = 0; row < std::min<std::size_t>(origin.size(), 3); ++row) matrix[row][3] = origin[row];
  const std::string space = header.has("space") ? lowerCase(header.text("space")) : "";
  const bool isLps =
      space.starts_with("lps") || (space.starts_with("left") && space.find("posterior") != std::string::npos);
  const bool isLeft = space.starts_with("left") || space.starts_with("las") || isLps;
  for (int row = 0; row < (isLps ? 2 : isLeft ? 1 : 0); ++row) {
    for (double& number : matrix[row]) number = 0 - number;
  }
  return matrix;
}

Matrix matrixFromSpacings(const NrrdHeader& header, const std::vector<StoredAxis>& axes) {
  const std::vector<double> spacings = header.reals("spacings", axes.size());
  const std::vector<double> lows = header.reals("axis mins", axes.size());
  const std::vector<double> highs = header.reals("axis maxs", axes.size());
  const std::vector<std::string> centers = header.words("centers", axes.size());
  Matrix matrix = identityMatrix;
  for (std::size_t index = 0; index < axes.size(); ++index) {
    const auto [axis, length] = axes[index];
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
  return concat('(', exactText(matrix[0][column]), ',', exactText(matrix[1][column]), ',', exactText(matrix[2][column]),
                ')');
}

const char* componentKindOf(const Layout& layout) {
  if (layout.type != ElementType::UINT8 || layout.components < 3) return "vector";
  return layout.components == 3 ? "RGB-color" : "RGBA-color";
}

}  // namespace

HostArray readNrrd(Reading& reading) {
  reading.input = asUtf8(reading.input);
  const NrrdHeader header(*reading.input);
  StoredArray stored{typeOf(header), sizesOf(header)};
  std::vector<std::string> kinds = header.words("kinds", stored.axes.size());
  const Vectors directions = header.vectors("space directions", stored.axes.size());

  const bool isComplexPair = kinds[0] == "complex" && stored.axes[0].length == 2 && stored.type.kind == REAL;
  if (isComplexPair) {
    stored.type = {COMPLEX, 2 * stored.type.bytes, stored.type.isBigEndian};
    stored.axes[0].length = 1;
  }
  assignRoles(stored.axes, kinds, directions, reading.options.components);
  const bool hasDirections = std::ranges::any_of(directions, [](const auto& direction) { return !direction.empty(); });
  stored.matrix = placedInSpace(
      hasDirections ? matrixFromDirections(stored.axes, directions) : matrixFromSpacings(header, stored.axes), header);
  if (!isUsable(stored.matrix)) {
    reading.facts.notices.emplace_back("its space directions span no volume, and were left out");
    stored.matrix = identityMatrix;
  }
  return readSamples(reading, *openNrrdData(reading, header, stored), stored);
}

void writeNrrd(OutputFile& file, const ConstArrayView& array) {
  const Layout& layout = array.layout;
  const StoredType part = StoredType::of(isComplex(layout.type) ? realTypeFor(layout.type) : layout.type);
  const std::string_view names = std::ranges::find_if(types, [&](const NrrdType& known) {
                                   return known.kind == part.kind && known.bytes == part.bytes;
                                 })->names;
  int rank = 0;
  std::string sizes;
  std::string kinds;
  std::string directions;
  const auto addAxis = [&](std::int64_t length, const char* kind, const std::string& direction) {
    ++rank;
    sizes += concat(' ', length);
    kinds += concat(' ', kind);
    directions += ' ' + direction;
  };
  if (isComplex(layout.type)) addAxis(2, "complex", "none");
  if (layout.components > 1) addAxis(layout.components, componentKindOf(layout), "none");
  for (int axis = 0; axis < 3; ++axis) addAxis(layout.dimensions[axis], "domain", columnText(layout.matrix, axis));
  file.write(concat("NRRD0004\ntype: ", names.substr(1, names.find('|', 1) - 1), "\ndimension: ", rank,
                    "\nspace: right-anterior-superior\nsizes:", sizes, "\nspace directions:", directions, "\nkinds:",
                    kinds, "\nendian: little\nencoding: raw\nspace origin: ", columnText(layout.matrix, 3), "\n\n"));
  file.write(array.data, layout.byteCount());
}

}  // namespace inventor_cuda
