#include "inventor_cuda/formats/volumes/NrrdHeader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "interop/Error.h"
#include "interop/Text.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/Words.h"

namespace inventor_cuda {
namespace {

std::string keyOf(std::string_view name) {
  std::string key = lowerCase(name);
  std::erase_if(key, isBlank);
  return key == "centerings" ? "centers" : key;
}

std::string unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const bool isEscape = text[index] == '\\' && index + 1 < text.size() && text[index + 1] == '\\';
    plain += text[index += isEscape ? 1 : 0];
  }
  return plain;
}

template <class Item>
std::vector<Item> counted(std::vector<Item> items, const char* name, std::size_t count) {
  if (items.size() != count)
    throw Error(fmt::format("its field \"{}\" has {} items, and needs {}", name, items.size(), count));
  return items;
}

template <class Number>
Number required(const std::optional<Number>& number, const char* name, std::string_view text) {
  if (!number) throw Error(fmt::format("its field \"{}\" holds {}, which is no valid number", name, inQuotes(text)));
  return *number;
}

}  // namespace

NrrdHeader::NrrdHeader(Input& file) {
  const std::string_view magic = trimmed(file.takeLine().value_or(""));
  if (!magic.starts_with("NRRD00")) throw Error("it does not start with NRRD's magic line, such as NRRD0004");
  bool isInList = false;
  for (std::string_view line; !(line = trimmed(file.takeLine().value_or(""))).empty();) {
    const std::size_t colon = line.find(':');
    if (isInList) {
      listedFiles_.emplace_back(line);
    } else if (line.starts_with('#')) {
      continue;
    } else if (const std::size_t mark = line.find(":="); mark < line.find(": ")) {
      pairs_[std::string(line.substr(0, mark))] = unescaped(line.substr(mark + 2));
    } else if (colon == std::string_view::npos) {
      throw Error(fmt::format("line {} of its header is no field, and no empty line ends the header before it: {}",
                              file.linesTaken(), inQuotes(line)));
    } else {
      const std::string key = keyOf(line.substr(0, colon));
      const std::string_view value = trimmed(line.substr(colon + 1));
      if (const auto [old, isNew] = fields_.emplace(key, value); !isNew && old->second != value)
        throw Error(fmt::format("its header gives {} twice", inQuotes(line.substr(0, colon))));
      isInList = key == "datafile" && (value == "LIST" || value.starts_with("LIST "));
    }
  }
}

bool NrrdHeader::has(const char* name) const { return fields_.contains(keyOf(name)); }

const std::string& NrrdHeader::text(const char* name) const {
  if (!has(name)) throw Error(fmt::format("its header is truncated or incomplete: it has no field \"{}\"", name));
  return fields_.at(keyOf(name));
}

std::int64_t NrrdHeader::integer(const char* name) const {
  return required(parseExactly<std::int64_t>(text(name)), name, text(name));
}

std::vector<std::string> NrrdHeader::words(const char* name, std::size_t count) const {
  return has(name) ? counted(wordsOf(lowerCase(text(name))), name, count) : std::vector<std::string>(count);
}

std::vector<std::string> NrrdHeader::strings(const char* name, std::size_t count) const {
  std::istringstream rest(has(name) ? toUtf8(text(name)) : "");
  std::vector<std::string> items(count);
  for (std::string& item : items) rest >> std::quoted(item);
  return items;
}

std::vector<double> NrrdHeader::reals(const char* name, std::size_t count) const {
  std::vector<double> numbers;
  for (const std::string& word : words(name, count))
    numbers.push_back(word.empty() ? std::nan("") : required(parseReal(word), name, word));
  return numbers;
}

std::vector<std::vector<double>> NrrdHeader::vectors(const char* name, std::size_t count) const {
  if (!has(name)) return std::vector<std::vector<double>>(count);
  std::vector<std::vector<double>> items;
  for (std::string_view rest = text(name); !(rest = trimmed(rest)).empty();) {
    std::vector<double>& item = items.emplace_back();
    const std::size_t end = rest.find(')');
    if (!rest.starts_with('(') || end == std::string_view::npos) {
      if (lowerCase(takeWord(rest)) == "none") continue;
      throw Error(
          fmt::format("its field \"{}\" needs vectors such as (1,0,0), and holds {}", name, inQuotes(text(name))));
    }
    std::string numbers(rest.substr(1, end - 1));
    std::ranges::replace(numbers, ',', ' ');
    for (const std::string& word : wordsOf(numbers)) item.push_back(required(parseReal(word), name, word));
    if (item.size() > 4) {
      throw Error(fmt::format("its field \"{}\" has a vector of {} numbers; was it written with decimal commas?", name,
                              item.size()));
    }
    if (!std::ranges::all_of(item, [](double number) { return std::isfinite(number); })) item.clear();
    rest.remove_prefix(end + 1);
  }
  return counted(std::move(items), name, count);
}

}  // namespace inventor_cuda
