#include "algorithms/source/Tokens.h"

#include "interop/Text.h"

namespace inventor_cuda::algorithms::source {
namespace {

bool isInWord(char letter) {
  return isDigit(letter) || letter == '_' || ((letter | ' ') >= 'a' && (letter | ' ') <= 'z');
}

/// The length of the comment, literal, word or punctuation character that the text starts with.
std::size_t firstLengthOf(std::string_view text) {
  if (text.starts_with("//")) return text.find('\n');
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size()) + 2;
  if (isInWord(text[0])) return std::ranges::find_if_not(text, isInWord) - text.begin();
  if (text[0] != '"' && text[0] != '\'') return 1;
  std::size_t end = 1;
  while (end < text.size() && text[end] != text[0] && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
  return end + 1;
}

}  // namespace

std::vector<Token> tokensOf(std::string_view text) {
  std::vector<Token> tokens;
  while (!text.empty()) {
    const Token token = text.substr(0, firstLengthOf(text));
    if (static_cast<unsigned char>(token[0]) > ' ' && !token.starts_with("//") && !token.starts_with("/*"))
      tokens.push_back(token);
    text.remove_prefix(token.size());
  }
  return tokens;
}

}  // namespace inventor_cuda::algorithms::source
