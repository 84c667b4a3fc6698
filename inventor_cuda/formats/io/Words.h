#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "interop/Text.h"

/// Text as files hold it. Nothing here depends on the locale.
namespace inventor_cuda {

constexpr bool isBlank(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && isBlank(text.front())) text.remove_prefix(1);
  while (!text.empty() && isBlank(text.back())) text.remove_suffix(1);
  return text;
}

/// Removes the first word from `text` and returns it. The word is empty if there is none.
inline std::string_view takeWord(std::string_view& text) {
  std::size_t start = 0;
  while (start < text.size() && isBlank(text[start])) ++start;
  std::size_t end = start;
  while (end < text.size() && !isBlank(text[end])) ++end;
  const std::string_view word = text.substr(start, end - start);
  text.remove_prefix(end);
  return word;
}

std::vector<std::string> wordsOf(std::string_view text);

/// For a message: in quotes, cut short, and without control characters.
std::string inQuotes(std::string_view text);
/// The first few, in quotes and with commas between them.
std::string listed(const std::vector<std::string>& names);

/// Nothing, unless all of the text is one number that the type holds.
template <class Number>
std::optional<Number> parseExactly(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// Like parseExactly(), but takes a comma as the decimal mark, and Fortran's 1.0D+03.
std::optional<double> parseReal(std::string_view text);

}  // namespace inventor_cuda
