#include "inventor_cuda/formats/io/Words.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "interop/Error.h"

namespace inventor_cuda {

std::vector<std::string> wordsOf(std::string_view text) {
  std::vector<std::string> words;
  for (std::string_view word; !(word = takeWord(text)).empty();) words.emplace_back(word);
  return words;
}

std::string inQuotes(std::string_view text) {
  constexpr std::size_t longest = 60;
  return fmt::format("\"{}{}\"", printable(text.substr(0, longest)), text.size() > longest ? "..." : "");
}

std::string listed(const std::vector<std::string>& names) {
  constexpr std::size_t most = 16;
  const std::string list =
      fmt::to_string(fmt::join(names | std::views::take(most) | std::views::transform(inQuotes), ", "));
  return names.size() > most ? fmt::format("{} and {} more", list, names.size() - most) : list;
}

std::optional<double> parseReal(std::string_view text) {
  if (const std::optional<double> plain = parseExactly<double>(text)) return plain;
  std::string mended(text);
  std::ranges::replace(mended, ',', '.');
  std::ranges::replace_if(mended, [](char letter) { return letter == 'D' || letter == 'd'; }, 'e');
  return parseExactly<double>(mended);
}

}  // namespace inventor_cuda
