#include "inventor_cuda/formats/arrays/Raw.h"

#include <algorithm>

#include "interop/Text.h"
#include "inventor_cuda/formats/io/FileInput.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/samples/StoredArray.h"

namespace inventor_cuda {
namespace {

std::optional<Dimensions> sizeIn(std::string word) {
  std::ranges::replace(word, 'x', ' ');
  const std::vector<std::string> lengths = wordsOf(word);
  if (lengths.size() != 2 && lengths.size() != 3) return std::nullopt;
  Dimensions size{1, 1, 1};
  for (std::size_t axis = 0; axis < lengths.size(); ++axis)
    size[axis] = parseExactly<std::int32_t>(lengths[axis]).value_or(0);
  return std::ranges::min(size) > 0 ? std::optional(size) : std::nullopt;
}

std::optional<ElementType> typeIn(const std::string& word) {
  constexpr std::array names{"uint8", "int8", "uint16", "int16", "uint32", "int32", "float32", "float64"};
  const auto* found = std::ranges::find(names, word);
  return found == names.end() ? std::nullopt : std::optional(static_cast<ElementType>(found - names.begin()));
}

Layout layoutFor(const Reading& reading, std::size_t fileBytes) {
  const ReadOptions& options = reading.options;
  const int components = std::max(options.components, 1);
  if (options.dimensions) return {options.type, *options.dimensions, components};

  std::string name = lowerCase(reading.path.filename().string());
  std::ranges::replace_if(name, [](char letter) { return letter == '_' || letter == '-' || letter == '.'; }, ' ');
  std::optional<Dimensions> size;
  std::optional<ElementType> type;
  for (const std::string& word : wordsOf(name)) {
    if (!size) size = sizeIn(word);
    if (!type) type = typeIn(word);
  }
  if (size && type) return {*type, *size, components};

  std::error_code ignored;
  const std::filesystem::path header = std::filesystem::path(reading.path).replace_extension(".nhdr");
  throw OptionError(
      "dimensions",
      concat("raw data does not say what its ", fileBytes, " bytes are: set the fields type and dimensions",
             exists(header, ignored) ? concat(", or open its header ", inQuotes(header.filename().string())) : ""));
}

}  // namespace

HostArray readRaw(Reading& reading) {
  const std::shared_ptr<FileInput> file = asFile(reading.input, reading.progress);
  const Layout layout = layoutFor(reading, file->size());
  const std::size_t frameBytes = layout.byteCount();
  if (reading.options.offset > file->size())
    throw OptionError("offset", concat("it has ", file->size(), " bytes, and the offset is ", reading.options.offset));
  file->skip(reading.options.offset);
  const std::size_t left = file->mostLeft();
  if (frameBytes > left) {
    throw Error(concat("the file is truncated, or the fields are wrong: ", toText(layout.dimensions), " samples of ",
                       layout.components, " ", nameOf(layout.type), " need ", frameBytes, " bytes, and it has ", left));
  }
  const auto frames = static_cast<std::int64_t>(frameBytes > 0 ? left / frameBytes : 1);
  return readSamples(reading, *file,
                     {StoredType::of(layout.type, reading.options.bigEndian),
                      {{StoredAxis::COMPONENT, layout.components},
                       {StoredAxis::X, layout.dimensions[0]},
                       {StoredAxis::Y, layout.dimensions[1]},
                       {StoredAxis::Z, layout.dimensions[2]},
                       {StoredAxis::FRAME, frames}}});
}

}  // namespace inventor_cuda
