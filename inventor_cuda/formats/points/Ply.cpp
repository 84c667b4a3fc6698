#include "inventor_cuda/formats/points/Ply.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <span>

#include "algorithms/core/Elements.h"
#include "interop/Error.h"
#include "interop/Text.h"
#include "inventor_cuda/formats/io/ByteOrder.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/points/Columns.h"
#include "inventor_cuda/formats/points/Meshes.h"
#include "inventor_cuda/formats/samples/Quantities.h"

namespace inventor_cuda {
namespace {

/// In the order of ElementType.
constexpr std::array classicNames{"uchar", "char", "ushort", "short", "uint", "int", "float", "double"};
constexpr std::array sizedNames{"uint8", "int8", "uint16", "int16", "uint32", "int32", "float32", "float64"};

ElementType typeNamed(const std::string& name) {
  for (std::size_t index = 0; index < classicNames.size(); ++index) {
    if (name == classicNames[index] || name == sizedNames[index]) return static_cast<ElementType>(index);
  }
  throw Error(fmt::format("the PLY type {} is not supported", inQuotes(name)));
}

PlyProperty propertyIn(std::string_view rest) {
  PlyProperty property;
  std::string type = lowerCase(takeWord(rest));
  if (type == "list") {
    property.countType = typeNamed(lowerCase(takeWord(rest)));
    type = lowerCase(takeWord(rest));
  }
  property.type = typeNamed(type);
  property.name = toUtf8(trimmed(rest));
  return property;
}

/// Other words that are not known are harmless, such as a comment without its keyword.
bool isDamagedKeyword(std::string_view word) {
  return std::ranges::any_of(std::array{"element", "property"}, [&](std::string_view vital) {
    return word != vital && word.find(vital) != std::string_view::npos;
  });
}

}  // namespace

PlyHeader::PlyHeader(Input& file) {
  if (lowerCase(trimmed(file.takeLine().value_or(""))) != "ply") throw Error("it does not start with the line \"ply\"");
  std::string format;
  for (std::string keyword; keyword != "end_header";) {
    const std::optional<std::string_view> line = file.takeLine();
    if (!line) throw Error("the file is truncated: its header has no end_header");
    std::string_view rest = *line;
    keyword = lowerCase(takeWord(rest));
    if (isDamagedKeyword(keyword))
      throw Error(fmt::format("line {} of its header is damaged: {}", file.linesTaken(), inQuotes(*line)));
    if (keyword == "format") format = lowerCase(takeWord(rest));
    if (keyword == "comment") comments.emplace_back(trimmed(rest));
    if (keyword == "element") {
      const std::string name = lowerCase(takeWord(rest));
      const std::int64_t count = parseExactly<std::int64_t>(trimmed(rest)).value_or(-1);
      if (count < 0)
        throw Error(
            fmt::format("line {} gives no valid count, or one that overflows: {}", file.linesTaken(), inQuotes(*line)));
      elements.push_back({name, count});
    }
    if (keyword == "property") {
      if (elements.empty()) throw Error(fmt::format("line {} has a property before any element", file.linesTaken()));
      elements.back().properties.push_back(propertyIn(rest));
    }
  }
  isText = format == "ascii";
  isBigEndian = format == "binary_big_endian";
  if (!isText && !isBigEndian && format != "binary_little_endian")
    throw Error(fmt::format("the PLY format {} is not supported", inQuotes(format)));
}

const char* plyNameOf(ElementType type) {
  // meshio reads a binary uchar as signed, and knows no short.
  return (sizeOf(type) < 4 ? sizedNames : classicNames).at(static_cast<std::size_t>(type));
}

namespace {

double numberAt(const HeaderBytes& bytes, std::size_t offset, ElementType type) {
  return algorithms::visitType(
      type, [&](auto tag) { return algorithms::convert<double>(bytes.at<typename decltype(tag)::Type>(offset)); });
}

/// The values after the header, one at a time. A double holds any of them exactly.
class Values {
 public:
  Values(Input& file, const PlyHeader& header)
      : file_(&file), isText_(header.isText), isBigEndian_(header.isBigEndian) {}

  double take(ElementType type) {
    if (!isText_) return numberAt({file_->take(sizeOf(type)), isBigEndian_}, 0, type);
    const std::string_view word = takeText();
    const std::optional<double> number = parseReal(word);
    if (!number || !algorithms::holds(type, *number))
      throw Error(
          fmt::format("line {} holds {} where a {} belongs", file_->linesTaken(), inQuotes(word), plyNameOf(type)));
    return *number;
  }

  void takeList(const PlyProperty& property, std::vector<double>& items) {
    items.clear();
    for (std::size_t left = lengthOf(property); left > 0; --left) items.push_back(take(property.type));
  }

  void skip(const PlyProperty& property) {
    const std::size_t count = lengthOf(property);
    if (!isText_) file_->skip(count * sizeOf(property.type));
    for (std::size_t index = 0; isText_ && index < count; ++index) takeText();
  }

  /// A value too many or too few would shift all that follow it.
  void endRecord() const {
    if (!trimmed(line_).empty())
      throw Error(
          fmt::format("line {} or the one before it has not the values that the header declares", file_->linesTaken()));
  }

 private:
  std::size_t lengthOf(const PlyProperty& property) {
    const double length = property.countType ? take(*property.countType) : 1;
    const bool isInRange = length >= 0 && length <= UINT32_MAX;
    if (!isInRange) throw Error(fmt::format("a list has the length {:g}", length));
    return static_cast<std::size_t>(length);
  }

  std::string_view takeText() {
    std::string_view word;
    while ((word = takeWord(line_)).empty()) {
      const std::optional<std::string_view> next = file_->takeLine();
      if (!next) throw Error(fmt::format("the file is truncated: it ends after line {}", file_->linesTaken()));
      line_ = *next;
    }
    return word;
  }

  Input* file_;
  bool isText_;
  bool isBigEndian_;
  std::string_view line_;
};

/// The size of one record in bytes, if all records have the same size.
std::optional<std::size_t> recordBytesOf(const PlyElement& element, const PlyHeader& header) {
  std::size_t bytes = 0;
  for (const PlyProperty& property : element.properties) {
    if (header.isText || property.countType) return std::nullopt;
    bytes += sizeOf(property.type);
  }
  return bytes;
}

void requireRoom(Input& file, const PlyHeader& header) {
  double bytes = 0;
  for (const PlyElement& element : header.elements) {
    for (const PlyProperty& property : element.properties)
      bytes += static_cast<double>(element.count) *
               static_cast<double>(header.isText ? 2 : sizeOf(property.countType.value_or(property.type)));
  }
  if (bytes > 0x1p62) throw Error("the counts in its header are too large: the bytes overflow 64 bits");
  // The last line needs no line end.
  file.probe(static_cast<std::size_t>(std::max(bytes - (header.isText ? 1 : 0), 0.0)));
}

template <std::size_t bytes>
void copyColumn(const char* from, std::size_t fromStride, char* to, std::size_t toStride, std::int64_t count) {
  for (std::int64_t row = 0; row < count; ++row) std::memcpy(to + row * toStride, from + row * fromStride, bytes);
}

void readFixedRecords(Input& file, const PlyHeader& header, const PlyElement& element, std::size_t recordBytes,
                      const Columns::Group& columns, HostArray& array) {
  const Layout& layout = array.layout;
  const std::size_t size = sizeOf(layout.type);
  const auto copy = size == 1 ? copyColumn<1> : size == 2 ? copyColumn<2> : size == 4 ? copyColumn<4> : copyColumn<8>;
  const auto perBlock = static_cast<std::int64_t>(std::max<std::size_t>((1 << 18) / recordBytes, 1));
  for (std::int64_t first = 0; first < element.count; first += perBlock) {
    const std::int64_t count = std::min(perBlock, element.count - first);
    const HeaderBytes block{file.take(count * recordBytes), header.isBigEndian};
    for (int component = 0; component < layout.components; ++component) {
      std::size_t offset = 0;
      for (std::size_t before = 0; before < columns[component]; ++before)
        offset += sizeOf(element.properties[before].type);
      const ElementType type = element.properties[columns[component]].type;
      char* const to = array.bytes() + (first * layout.components + component) * size;
      if (type == layout.type && !header.isBigEndian) {
        copy(block.bytes.data() + offset, recordBytes, to, layout.sampleBytes(), count);
        continue;
      }
      for (std::int64_t row = 0; row < count; ++row)
        algorithms::storeAs(layout.type, to, row * layout.components,
                            numberAt(block, row * recordBytes + offset, type));
    }
  }
}

Layout layoutOf(const PlyElement& element, const Columns::Group& columns) {
  Layout layout{element.properties[columns[0]].type, {element.count, 1, 1}, static_cast<int>(columns.size())};
  for (const std::size_t column : columns) {
    if (element.properties[column].type != layout.type) layout.type = ElementType::DOUBLE;
  }
  return layout;
}

HostArray readVertices(Input& file, const PlyHeader& header, const PlyElement& element, const Columns::Group& columns) {
  const std::vector<PlyProperty>& properties = element.properties;
  const Layout layout = layoutOf(element, columns);
  std::vector<bool> isWanted(properties.size());
  for (const std::size_t column : columns) isWanted[column] = true;
  HostArray array(layout);
  if (const std::optional<std::size_t> recordBytes = recordBytesOf(element, header)) {
    readFixedRecords(file, header, element, *recordBytes, columns, array);
    return array;
  }
  Values values(file, header);
  std::vector<double> record(properties.size());
  for (std::int64_t row = 0; row < element.count; ++row) {
    for (std::size_t column = 0; column < properties.size(); ++column) {
      if (isWanted[column]) record[column] = values.take(properties[column].type);
      if (!isWanted[column]) values.skip(properties[column]);
    }
    values.endRecord();
    for (int component = 0; component < layout.components; ++component)
      algorithms::storeAs(layout.type, array.bytes(), row * layout.components + component, record[columns[component]]);
  }
  return array;
}

bool isIndexList(const PlyProperty& property) {
  return property.countType && lowerCase(property.name).starts_with("vertex_ind");
}

bool hasFaces(const PlyElement& element) {
  return (element.name == "face" || element.name == "tristrips") && element.count > 0 &&
         std::ranges::any_of(element.properties, isIndexList);
}

Columns columnsOf(const PlyElement& element) {
  std::vector<std::string> names;
  names.reserve(element.properties.size());
  for (const PlyProperty& property : element.properties) names.push_back(property.countType ? "" : property.name);
  return Columns(names);
}

bool hasFaceColors(const PlyElement& element) { return columnsOf(element).has("colors"); }

/// Polygons as they are stored. They are split once the vertices are known, which may come later in the file.
struct Faces {
  /// In a strip, -1 starts the next one.
  void add(std::span<const double> list, bool isStrip, std::int64_t vertexCount) {
    for (std::size_t start = 0, last = 0; last < list.size(); ++last) {
      if (isStrip && list[last] == -1) {
        start = last + 1;
        continue;
      }
      const bool isVertex =
          list[last] >= 0 && list[last] < static_cast<double>(std::min<std::int64_t>(vertexCount, UINT32_MAX));
      if (!isVertex)
        throw Error(fmt::format("a face names the vertex {}, and there are {}, counted from 0", exactText(list[last]),
                                vertexCount));
      if (!isStrip) corners.push_back(static_cast<std::uint32_t>(list[last]));
      if (!isStrip || last < start + 2) continue;
      const bool isTurned = (last - start) % 2 == 1;
      for (const std::size_t corner : {last - (isTurned ? 1 : 2), last - (isTurned ? 2 : 1), last})
        corners.push_back(static_cast<std::uint32_t>(list[corner]));
      sizes.push_back(3);
      ++triangleCount;
    }
    if (isStrip) return;
    sizes.push_back(static_cast<std::uint32_t>(list.size()));
    triangleCount += std::max<std::int64_t>(std::ssize(list) - 2, 0);
  }

  std::vector<std::uint32_t> corners;
  std::vector<std::uint32_t> sizes;
  std::int64_t triangleCount = 0;
  bool wantsColors = false;
  std::vector<double> colors;  ///< Red, green and blue for each triangle.
};

/// Adds the element's faces to `faces`, unless that is null.
void passElement(Input& file, const PlyHeader& header, const PlyElement& element, std::int64_t vertexCount,
                 Faces* faces) {
  if (const std::optional<std::size_t> recordBytes = recordBytesOf(element, header))
    return file.skip(*recordBytes * element.count);
  if (!hasFaces(element)) faces = nullptr;
  const std::vector<PlyProperty>& properties = element.properties;
  const std::size_t indices =
      faces ? std::ranges::find_if(properties, isIndexList) - properties.begin() : properties.size();
  const Columns::Group colors =
      faces && faces->wantsColors ? columnsOf(element).choose("colors", {}) : Columns::Group();

  Values values(file, header);
  std::vector<double> list;
  std::vector<double> record(properties.size());
  for (std::int64_t row = 0; row < element.count; ++row) {
    for (std::size_t column = 0; column < properties.size(); ++column) {
      if (column == indices) {
        values.takeList(properties[column], list);
      } else if (std::ranges::count(colors, column) > 0) {
        record[column] = values.take(properties[column].type);
      } else {
        values.skip(properties[column]);
      }
    }
    values.endRecord();
    if (faces) faces->add(list, element.name == "tristrips", vertexCount);
    while (!colors.empty() && std::ssize(faces->colors) < 3 * faces->triangleCount)
      faces->colors.push_back(record[colors[faces->colors.size() % 3]]);
  }
}

void finishText(Input& file, FileFacts& facts) {
  std::size_t lines = 0;
  while (const std::optional<std::string_view> line = file.takeLine()) lines += trimmed(*line).size() > 1 ? 1 : 0;
  if (lines > 0)
    facts.notices.push_back(
        fmt::format("its last {} lines lie beyond what its header counts, and were not read", lines));
}

/// Reads the whole file, so that a truncated one is refused whichever array is wanted.
HostArray readBody(Input& file, const PlyHeader& header, const Columns::Group& columns, Faces* faces,
                   Reading& reading) {
  requireRoom(file, header);
  const PlyElement& vertices = *std::ranges::find(header.elements, "vertex", &PlyElement::name);
  HostArray array;
  for (const PlyElement& element : header.elements) {
    if (&element == &vertices) {
      array = readVertices(file, header, element, columns);
    } else {
      passElement(file, header, element, vertices.count, faces);
    }
  }
  if (header.isText) finishText(file, reading.facts);
  reading.finish(file);
  return array;
}

HostArray readFaces(Input& file, const PlyHeader& header, const Columns::Group& positions, bool wantsColors,
                    Reading& reading) {
  Faces faces{.wantsColors = wantsColors};
  const HostArray vertices = readBody(file, header, positions, &faces, reading);
  HostArray array({wantsColors ? ElementType::DOUBLE : ElementType::UINT32, {faces.triangleCount, 1, 1}, 3});
  if (wantsColors) {
    std::ranges::copy(faces.colors, static_cast<double*>(array.memory.data()));
    return asColors(array);
  }
  std::vector<std::uint32_t> triangles;
  triangles.reserve(3 * faces.triangleCount);
  std::span<const std::uint32_t> rest = faces.corners;
  for (const std::uint32_t size : faces.sizes) {
    triangulate(rest.first(size), vertices.view(), triangles);
    rest = rest.subspan(size);
  }
  std::ranges::copy(triangles, static_cast<std::uint32_t*>(array.memory.data()));
  return array;
}

}  // namespace

bool startsAsPly(std::string_view start) {
  start = withoutByteOrderMark(start);
  return lowerCase(takeWord(start)) == "ply" && start.find("format") != std::string_view::npos;
}

Source openPly(Reading& reading) {
  const std::shared_ptr<Input> file = asUtf8(reading.input);
  const PlyHeader header(*file);
  const auto vertices = std::ranges::find(header.elements, "vertex", &PlyElement::name);
  if (vertices == header.elements.end()) throw Error("its header declares no element \"vertex\"");
  const Columns columns = columnsOf(*vertices);
  std::vector<std::string>& names = reading.facts.arrayNames;
  names = columns.arrayNames();
  const std::string& wanted = reading.options.array;

  if (!names.empty() && std::ranges::any_of(header.elements, hasFaces)) {
    const bool hasColors = std::ranges::all_of(
        header.elements, [](const auto& element) { return !hasFaces(element) || hasFaceColors(element); });
    names.emplace_back("indices");
    if (hasColors) names.emplace_back("faceColors");
    // Only the faces themselves tell how many triangles they make.
    if (wanted == "indices" || (wanted == "faceColors" && hasColors))
      return Source::of(readFaces(*file, header, columns.choose(columns.has("vertices") ? "vertices" : names[0], names),
                                  wanted != "indices", reading));
  }

  const Columns::Group chosen = columns.choose(wanted, names);
  Source source = Source::decodedBy(layoutOf(*vertices, chosen),
                                    [=, &reading] { return readBody(*file, header, chosen, nullptr, reading); });
  if (wanted == "colors" && columns.has("colors")) return Source::of(asColors(source.readAll()));
  source.layout.description = columns.describe(wanted, chosen);
  return source.layout.description.meaning == Meaning::VECTORS ? inCommentedSpace(source, header.comments) : source;
}

}  // namespace inventor_cuda
