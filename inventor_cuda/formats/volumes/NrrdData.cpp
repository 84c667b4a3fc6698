#include "inventor_cuda/formats/volumes/NrrdData.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "interop/Text.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/FileInput.h"
#include "inventor_cuda/formats/io/FileNames.h"
#include "inventor_cuda/formats/io/Words.h"

namespace inventor_cuda {
namespace {

enum class Encoding { RAW, TEXT, HEX, GZIP, BZIP2 };

Encoding encodingOf(const NrrdHeader& header) {
  const std::string name = lowerCase(header.text("encoding"));
  if (name == "raw") return Encoding::RAW;
  if (name == "ascii" || name == "text" || name == "txt") return Encoding::TEXT;
  if (name == "hex") return Encoding::HEX;
  if (name == "gzip" || name == "gz") return Encoding::GZIP;
  if (name == "bzip2" || name == "bz2") return Encoding::BZIP2;
  throw Error(fmt::format("the encoding {} is not supported; raw, ascii, hex, gzip and bzip2 are", inQuotes(name)));
}

template <class Number>
bool append(std::string& bytes, const std::optional<Number>& number, std::size_t size = sizeof(Number)) {
  if (number) bytes.append(reinterpret_cast<const char*>(&*number), size);
  return number.has_value();
}

bool appendNumber(std::string& bytes, std::string_view word, const StoredType& type) {
  const std::optional<double> real = parseExactly<double>(word);
  if (!real) return false;
  if (type.kind >= StoredType::REAL) {
    const bool isSingle = type.bytes == (type.kind == StoredType::REAL ? 4 : 8);
    return isSingle ? append(bytes, std::optional(static_cast<float>(*real))) : append(bytes, real);
  }
  const bool isSigned = type.kind == StoredType::SIGNED;
  if (type.bytes == 8)
    return isSigned ? append(bytes, parseExactly<std::int64_t>(word))
                    : append(bytes, parseExactly<std::uint64_t>(word));
  const double limit = std::ldexp(1, static_cast<int>(8 * type.bytes) - (isSigned ? 1 : 0));
  const bool fits = *real == std::floor(*real) && *real < limit && *real >= (isSigned ? -limit : 0);
  return fits && append(bytes, std::optional(static_cast<std::int64_t>(*real)), type.bytes);
}

std::string decodeText(Input& source, const StoredType& type, std::size_t wanted) {
  std::string bytes;
  while (const std::optional<std::string_view> line = source.takeLine()) {
    std::string spaced(*line);
    std::ranges::replace_if(spaced, [](char letter) { return letter == ',' || letter == ';'; }, ' ');
    std::string_view rest = spaced;
    for (std::string_view word; !(word = takeWord(rest)).empty();) {
      if (!appendNumber(bytes, word, type))
        throw Error(
            fmt::format("line {} holds {}, which is no number of its type", source.linesTaken(), inQuotes(word)));
    }
    // Decimal commas would give more numbers than there are samples.
    if (bytes.size() > wanted)
      throw Error(fmt::format("by line {} it has more than the {} numbers that its sizes need", source.linesTaken(),
                              wanted / type.bytes));
  }
  if (bytes.size() < wanted)
    throw Error(fmt::format("the file is truncated: it has {} of its {} numbers", bytes.size() / type.bytes,
                            wanted / type.bytes));
  return bytes;
}

std::string decodeHex(Input& source) {
  std::string bytes;
  std::string pair;
  while (const std::optional<std::string_view> line = source.takeLine()) {
    for (const char digit : *line) {
      if (!isBlank(digit)) pair += digit;
      if (pair.size() < 2) continue;
      unsigned value = 0;
      if (std::from_chars(pair.data(), pair.data() + 2, value, 16).ptr != pair.data() + 2)
        throw Error(fmt::format("line {} holds {}, which is no hexadecimal byte", source.linesTaken(), inQuotes(pair)));
      bytes += static_cast<char>(value);
      pair.clear();
    }
  }
  return bytes;
}

/// Lines are skipped before decompressing, and bytes after.
std::shared_ptr<Input> decoded(std::shared_ptr<Input> source, Reading& reading, const NrrdHeader& header,
                               const StoredType& type, std::size_t wanted) {
  const Encoding encoding = encodingOf(header);
  const std::int64_t lines = header.has("line skip") ? header.integer("line skip") : 0;
  const std::int64_t bytes = header.has("byte skip") ? header.integer("byte skip") : 0;
  const bool isText = encoding == Encoding::TEXT || encoding == Encoding::HEX;
  if (lines < 0) throw Error(fmt::format("its line skip is negative: {}", lines));
  if (bytes < (isText ? 0 : -1))
    throw Error(fmt::format("its byte skip is {}; it must be 0 or more, or -1 for binary data", bytes));
  for (std::int64_t line = 0; line < lines; ++line) {
    if (!source->takeLine()) throw Error("the file is truncated: it ends within the lines to skip");
  }
  if (encoding == Encoding::GZIP) source = gunzipped(source);
  if (encoding == Encoding::BZIP2) source = bunzipped(source);
  if (bytes == -1) {
    source = asFile(source, reading.progress);
    source->require(wanted);
  }
  source->skip(bytes == -1 ? source->mostLeft() - wanted : bytes);
  if (encoding == Encoding::TEXT) return std::make_shared<MemoryInput>(decodeText(*asUtf8(source), type, wanted));
  if (encoding == Encoding::HEX) return std::make_shared<MemoryInput>(decodeHex(*source));
  return source;
}

std::vector<std::string> dataFilesOf(const NrrdHeader& header) {
  const std::string& value = header.text("data file");
  const std::vector<std::string> words = wordsOf(value);
  if (!words.empty() && words[0] == "LIST") return header.listedFiles();
  const std::optional<NumberedName> pattern = words.size() >= 4 ? NumberedName::parse(words[0]) : std::nullopt;
  if (!pattern) return {value};
  const auto first = parseExactly<std::int32_t>(words[1]);
  const auto last = parseExactly<std::int32_t>(words[2]);
  const std::int64_t step = parseExactly<std::int32_t>(words[3]).value_or(0);
  const std::int64_t mostFiles = (1 << 25) / (std::ssize(value) + 32);  // Bounds the memory of their names.
  const std::int64_t count = first && last && step != 0 ? (std::int64_t{*last} - *first) / step + 1 : 0;
  if (!first || count < 1 || count > mostFiles)
    throw Error(
        fmt::format("its data file {} needs a pattern, a first and a last number, and a step, for 1 to {} files",
                    inQuotes(value), mostFiles));
  std::vector<std::string> names(count);
  for (std::int64_t index = 0; index < count; ++index) names[index] = pattern->with(*first + index * step);
  return names;
}

template <class Action>
auto naming(const std::string& name, const Action& action) {
  return withPrefix(fmt::format("its data file \"{}\": ", name), action);
}

}  // namespace

bool hasTextEncoding(const NrrdHeader& header) { return encodingOf(header) == Encoding::TEXT; }

std::vector<std::filesystem::path> nrrdDataFilesOf(const Reading& reading, const NrrdHeader& header) {
  std::vector<std::filesystem::path> files;
  if (!header.has("data file")) return files;
  for (const std::string& name : dataFilesOf(header)) {
    files.push_back(findNamedFile(reading.path.parent_path(), name));
    // Stop at the first missing file, as reading does, since a pattern may name very many.
    if (std::error_code ignored; !exists(files.back(), ignored)) break;
  }
  return files;
}

std::shared_ptr<Input> openNrrdData(Reading& reading, const NrrdHeader& header, const StoredArray& stored) {
  const std::size_t allBytes = stored.byteCount();
  if (!header.has("data file")) return decoded(reading.input, reading, header, stored.type, allBytes);

  const std::vector<std::string> names = dataFilesOf(header);
  if (names.empty() || allBytes / stored.type.bytes % names.size() != 0)
    throw Error(fmt::format("its samples cannot be shared evenly among {} data files", names.size()));
  const std::size_t share = allBytes / names.size();
  const auto open = [&](const std::string& name) {
    const std::shared_ptr<Input> file = reading.open(findNamedFile(reading.path.parent_path(), name));
    std::shared_ptr<Input> data = decoded(file, reading, header, stored.type, share);
    data->require(share);
    return data;
  };
  if (names.size() == 1) return naming(names[0], [&] { return open(names[0]); });

  std::string bytes;
  for (const std::string& name : names) {
    naming(name, [&] {
      const std::shared_ptr<Input> data = open(name);
      constexpr std::size_t pieceBytes = 1 << 20;
      for (std::size_t done = 0; done < share; done += pieceBytes)
        bytes += data->take(std::min(pieceBytes, share - done));
      if (reading.facts.notices.empty()) reading.finish(*data);
      data->finish();
    });
  }
  return std::make_shared<MemoryInput>(std::move(bytes));
}

}  // namespace inventor_cuda
