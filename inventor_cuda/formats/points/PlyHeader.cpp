#include "inventor_cuda/formats/points/PlyHeader.h"

#include <array>

#include "interop/Error.h"
#include "interop/Text.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/Words.h"

namespace inventor_cuda {
namespace {

/// In the order of ElementType.
constexpr std::array classicNames{"uchar", "char", "ushort", "short", "uint", "int", "float", "double"};
constexpr std::array sizedNames{"uint8", "int8", "uint16", "int16", "uint32", "int32", "float32", "float64"};

ElementType typeNamed(const std::string& name) {
  for (std::size_t index = 0; index < classicNames.size(); ++index) {
    if (name == classicNames[index] || name == sizedNames[index]) return static_cast<ElementType>(index);
  }
  throw Error(concat("the PLY type ", inQuotes(name), " is not supported"));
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

}  // namespace

PlyHeader::PlyHeader(Input& file) {
  if (lowerCase(trimmed(file.takeLine().value_or(""))) != "ply") throw Error("it does not start with the line \"ply\"");
  std::string format;
  for (std::string keyword; keyword != "end_header";) {
    const std::optional<std::string_view> line = file.takeLine();
    if (!line) throw Error("the file is truncated: its header has no end_header");
    std::string_view rest = *line;
    keyword = lowerCase(takeWord(rest));
    if (keyword == "format") format = lowerCase(takeWord(rest));
    if (keyword == "comment") comments.emplace_back(trimmed(rest));
    if (keyword == "element") {
      const std::string name = lowerCase(takeWord(rest));
      const std::int64_t count = parseExactly<std::int64_t>(trimmed(rest)).value_or(-1);
      if (count < 0)
        throw Error(
            concat("line ", file.linesTaken(), " gives no valid count, or one that overflows: ", inQuotes(*line)));
      elements.push_back({name, count});
    }
    if (keyword == "property") {
      if (elements.empty()) throw Error(concat("line ", file.linesTaken(), " has a property before any element"));
      elements.back().properties.push_back(propertyIn(rest));
    }
  }
  isText = format == "ascii";
  isBigEndian = format == "binary_big_endian";
  if (!isText && !isBigEndian && format != "binary_little_endian")
    throw Error(concat("the PLY format ", inQuotes(format), " is not supported"));
}

const char* plyNameOf(ElementType type) {
  // meshio reads a binary uchar as signed, and knows no short.
  return (sizeOf(type) < 4 ? sizedNames : classicNames).at(static_cast<std::size_t>(type));
}

}  // namespace inventor_cuda
