#include "inventor_cuda/formats/arrays/Npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "interop/Error.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/samples/StoredArray.h"

namespace inventor_cuda {
namespace {

/// The rest of the header, a Python dictionary, from the value of `key` on.
std::string_view valueOf(std::string_view header, const char* key) {
  constexpr auto none = std::string_view::npos;
  const std::size_t value = header.find_first_not_of(": \t", header.find(':', header.find(key)));
  if (value == none) throw Error(fmt::format("the npy header has no '{}'", key));
  return header.substr(value);
}

std::vector<std::int64_t> parseShape(std::string_view tuple) {
  const std::size_t end = tuple.find(')');
  if (!tuple.starts_with('(') || end == std::string_view::npos) throw Error("the npy header's shape is not a tuple");
  std::vector<std::int64_t> shape;
  // Python 2 wrote an L after long integers.
  for (std::size_t at = 1; (at = tuple.find_first_not_of(", L", at)) < end;) {
    std::int64_t length = 0;
    const auto [after, error] = std::from_chars(&tuple[at], &tuple[end], length);
    if (error != std::errc{} || length < 0) throw Error("the npy header's shape holds something that is not a size");
    shape.push_back(length);
    at = static_cast<std::size_t>(after - tuple.data());
  }
  return shape;
}

}  // namespace

NpyHeader readNpyHeader(Input& file) {
  if (file.take(npySignature.size()) != npySignature) throw Error("it does not start as an npy file does");
  const int version = static_cast<unsigned char>(file.take(2)[0]);
  if (version < 1 || version > 3) throw Error(fmt::format("npy version {} is not supported", version));
  std::uint32_t length = 0;
  file.read(&length, version == 1 ? 2 : 4);
  file.require(length);
  constexpr std::uint32_t longestHeader = 1 << 20;
  if (length > longestHeader) throw Error(fmt::format("the npy header is implausibly long, at {} bytes", length));
  const std::string_view text = file.take(length);

  const std::string_view type = valueOf(text, "descr");
  if (type.starts_with('[')) throw Error("structured npy arrays are not supported; save one of the fields alone");
  const std::size_t typeEnd = type.find(type.front(), 1);
  constexpr std::size_t longestType = 32;
  if (typeEnd < 2 || typeEnd > longestType) throw Error("the npy header's type is not a string");
  const std::size_t codeStart = std::string_view("<>|=").find(type[1]) == std::string_view::npos ? 1 : 2;
  return {.typeCode = std::string(type.substr(codeStart, typeEnd - codeStart)),
          .isBigEndian = type[1] == '>',
          .isFortranOrder = valueOf(text, "fortran_order").starts_with("True"),
          .shape = parseShape(valueOf(text, "shape"))};
}

void writeNpyHeader(OutputFile& file, const std::string& typeCode, const std::vector<std::int64_t>& shape) {
  std::string text = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': (", typeCode);
  for (const std::int64_t length : shape) text += fmt::format("{}, ", length);
  text += "), }";
  // The values start at a multiple of 64 bytes, after the signature, the version, the length and a newline.
  constexpr std::size_t alignment = 64;
  text.append(alignment - 1 - (npySignature.size() + 4 + text.size()) % alignment, ' ') += '\n';
  const std::array<std::uint16_t, 2> versionAndLength{1, static_cast<std::uint16_t>(text.size())};
  file.write(npySignature.data(), npySignature.size());
  file.write(versionAndLength.data(), sizeof(versionAndLength));
  file.write(text.data(), text.size());
}

namespace {

/// In the order of StoredType::Kind.
constexpr std::string_view kindLetters = "uifc";

StoredType typeOf(const NpyHeader& header) {
  const std::string code = header.typeCode == "b1" ? "u1" : header.typeCode;
  if (code.starts_with('O')) throw Error("it holds pickled Python objects; save an array of numbers");
  const std::size_t kind = code.empty() ? std::string_view::npos : kindLetters.find(code.front());
  if (kind != std::string_view::npos) {
    const StoredType type{static_cast<StoredType::Kind>(kind), parseExactly<std::size_t>(code.substr(1)).value_or(0),
                          header.isBigEndian};
    if (type.widened()) return type;
  }
  throw Error(fmt::format("the npy type '{}' is not a supported kind of number", header.typeCode));
}

bool endsWithComponents(const std::vector<std::int64_t>& shape, int wanted) {
  if (wanted == 0)
    return shape.size() >= 2 && shape.back() <= maxComponents && shape.back() >= (shape.size() > 3 ? 1 : 2);
  return wanted > 1 && !shape.empty() && shape.back() == wanted;
}

std::vector<StoredAxis> axesOf(const NpyHeader& header, int components) {
  std::vector<StoredAxis> axes;
  auto length = header.shape.rbegin();
  if (endsWithComponents(header.shape, components)) axes.push_back({StoredAxis::COMPONENT, *length++});
  for (int axis = 0; length != header.shape.rend(); ++axis)
    axes.push_back({axis < 3 ? static_cast<StoredAxis::Role>(axis) : StoredAxis::FRAME, *length++});
  if (header.isFortranOrder) std::ranges::reverse(axes);
  return axes;
}

}  // namespace

Source openNpy(Reading& reading) {
  const NpyHeader header = readNpyHeader(*reading.input);
  return sourceOf(reading, {typeOf(header), axesOf(header, reading.options.components)});
}

void writeNpy(OutputFile& file, const SampleRuns& array) {
  const StoredType type = StoredType::of(array.layout.type);
  writeNpyHeader(file, fmt::format("{}{}", kindLetters[type.kind], type.bytes), array.layout.numpyShape());
  array.writeTo(file);
}

}  // namespace inventor_cuda
