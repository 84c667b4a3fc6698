#include "inventor_cuda/formats/io/Words.h"

#include <algorithm>
#include <array>

#include "interop/Error.h"
#include "interop/Text.h"

namespace inventor_cuda {

std::vector<std::string> wordsOf(std::string_view text) {
  std::vector<std::string> words;
  for (std::string_view word; !(word = takeWord(text)).empty();) words.emplace_back(word);
  return words;
}

std::string inQuotes(std::string_view text) {
  constexpr std::size_t longest = 60;
  return concat('"', printable(text.substr(0, longest)), text.size() > longest ? "..." : "", '"');
}

std::string listed(const std::vector<std::string>& names) {
  constexpr std::size_t most = 16;
  std::string list;
  for (std::size_t index = 0; index < std::min(names.size(), most); ++index)
    list += (index > 0 ? ", " : "") + inQuotes(names[index]);
  return names.size() > most ? concat(list, " and ", names.size() - most, " more") : list;
}

std::optional<double> parseReal(std::string_view text) {
  if (const std::optional<double> plain = parseExactly<double>(text)) return plain;
  std::string mended(text);
  std::ranges::replace(mended, ',', '.');
  std::ranges::replace_if(mended, [](char letter) { return letter == 'D' || letter == 'd'; }, 'e');
  return parseExactly<double>(mended);
}

std::string exactText(double number) {
  std::array<char, 32> text{};
  // Adding zero turns -0 into 0.
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number + 0.0).ptr};
}

}  // namespace inventor_cuda
