#include "inventor_cuda/formats/arrays/Raw.h"

#include <fmt/format.h>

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

/// What a name such as "skull_256x256x113_uint16_be.raw" says.
struct RawName {
  explicit RawName(const std::filesystem::path& path) {
    std::string name = lowerCase(path.filename().string());
    std::ranges::replace_if(name, [](char letter) { return letter == '_' || letter == '-' || letter == '.'; }, ' ');
    const std::vector<std::string> words = wordsOf(name);
    const auto isTerm = [&](std::size_t index) {
      constexpr std::array extensions{"raw", "bin", "vol", "dat", "img", "gz"};
      return index < words.size() &&
             (sizeIn(words[index]) || typeIn(words[index]) || std::ranges::count(extensions, words[index]) > 0);
    };
    for (std::size_t index = 0; index < words.size(); ++index) {
      const std::string& word = words[index];
      const bool endsInOrder = word.ends_with("be") || word.ends_with("le");
      const std::optional<ElementType> named = typeIn(endsInOrder ? word.substr(0, word.size() - 2) : word);
      if (!size) size = sizeIn(word);
      if (!type) type = named;
      // "be" means big-endian only next to another term, and not in a name such as "to_be_checked".
      const bool isOrder = word == "be" && (isTerm(index + 1) || (index > 0 && isTerm(index - 1)));
      isBigEndian |= isOrder || (named && word.ends_with("be")) || word == "msb" || word == "bigendian" ||
                     (word == "endian" && index > 0 && words[index - 1] == "big");
    }
  }

  std::optional<Dimensions> size;
  std::optional<ElementType> type;
  bool isBigEndian = false;
};

/// A field that is set takes precedence over the file's name.
Layout layoutFor(const Reading& reading, const RawName& name, std::size_t fileBytes) {
  const ReadOptions& options = reading.options;
  const int components = std::max(options.components, 1);
  const std::optional<ElementType> type = options.type ? options.type : name.type;
  if (options.dimensions) return {type.value_or(ElementType::FLOAT), *options.dimensions, components};
  if (name.size && type) return {*type, *name.size, components};

  std::error_code ignored;
  const std::filesystem::path header = std::filesystem::path(reading.path).replace_extension(".nhdr");
  throw OptionError(
      name.size ? "type" : "dimensions",
      fmt::format(
          "a raw file has no header that describes its {} bytes: set the {}{}", fileBytes,
          name.size ? "field type"
          : type    ? "field dimensions"
                    : "fields type and dimensions",
          exists(header, ignored) ? fmt::format(", or open its header {}", inQuotes(header.filename().string())) : ""));
}

}  // namespace

Source openRaw(Reading& reading) {
  const std::shared_ptr<FileInput> file = asFile(reading.input, reading.progress);
  const RawName name(reading.path);
  const Layout layout = layoutFor(reading, name, file->size());
  const std::size_t frameBytes = layout.byteCount();
  if (reading.options.offset > file->size())
    throw OptionError("offset",
                      fmt::format("it has {} bytes, and the offset is {}", file->size(), reading.options.offset));
  file->skip(reading.options.offset);
  const std::size_t left = file->mostLeft();
  if (frameBytes > left) {
    throw Error(
        fmt::format("the file is truncated, or the fields are wrong: {} samples of {} {} need {} bytes, and it has {}",
                    toText(layout.dimensions), layout.components, nameOf(layout.type), frameBytes, left));
  }
  const auto frames = static_cast<std::int64_t>(frameBytes > 0 ? left / frameBytes : 1);
  reading.input = file;
  return sourceOf(reading, {StoredType::of(layout.type, reading.options.bigEndian.value_or(name.isBigEndian)),
                            {{StoredAxis::COMPONENT, layout.components},
                             {StoredAxis::X, layout.dimensions[0]},
                             {StoredAxis::Y, layout.dimensions[1]},
                             {StoredAxis::Z, layout.dimensions[2]},
                             {StoredAxis::FRAME, frames}}});
}

}  // namespace inventor_cuda
