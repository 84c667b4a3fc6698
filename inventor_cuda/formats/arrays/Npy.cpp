#include "inventor_cuda/formats/arrays/Npy.h"

#include <algorithm>

#include "interop/Text.h"
#include "inventor_cuda/formats/arrays/NpyHeader.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/samples/StoredArray.h"

namespace inventor_cuda {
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
  throw Error(concat("the npy type '", header.typeCode, "' is not a supported kind of number"));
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
  writeNpyHeader(file, concat(kindLetters[type.kind], type.bytes), array.layout.numpyShape());
  array.writeTo(file);
}

}  // namespace inventor_cuda
