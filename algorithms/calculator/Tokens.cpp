#include "algorithms/calculator/Tokens.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "interop/Error.h"
#include "interop/Text.h"

namespace inventor_cuda::algorithms::calculator {
namespace {

bool isInName(char letter) {
  return isDigit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}
/// Any byte of a UTF-8 character but its first.
bool continuesCharacter(char letter) { return (letter & 0xc0) == 0x80; }

std::string_view afterBlanksAndComments(std::string_view text) {
  for (;;) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    if (!text.starts_with("//")) return text;
    text.remove_prefix(std::min(text.find('\n'), text.size()));
  }
}

std::string describe(const Token& token) {
  constexpr std::size_t longest = 40;
  if (token.kind == Token::END) return "the end";
  if (static_cast<unsigned char>(token.text[0]) < ' ')
    return fmt::format("the control character {}", static_cast<int>(token.text[0]));
  return fmt::format("\"{}{}", token.text.substr(0, longest), token.text.size() > longest ? "...\"" : "\"");
}

}  // namespace

Tokens::Tokens(std::string_view text, std::string label)
    : text_(text), rest_(text), label_(std::move(label)), next_(scan()) {}

Token Tokens::take() { return std::exchange(next_, scan()); }

bool Tokens::startsAssignment() const {
  const std::string_view after = afterBlanksAndComments(rest_);
  return next_.kind == Token::NAME && after.starts_with('=') && !after.starts_with("==");
}

bool Tokens::skippedNumberAsComment() const {
  const std::size_t slashes = text_.find("//");
  const std::size_t after =
      slashes == std::string_view::npos ? std::string_view::npos : text_.find_first_not_of(' ', slashes + 2);
  return after != std::string_view::npos && isDigit(text_[after]);
}

bool Tokens::accept(std::string_view symbol) {
  const bool isNext = next_.kind == Token::SYMBOL && next_.text == symbol;
  if (isNext) take();
  return isNext;
}

void Tokens::expect(std::string_view symbol, std::string_view orElse) {
  if (!accept(symbol)) failExpecting(fmt::format("{}{}{}\"", orElse, orElse.empty() ? "\"" : " or \"", symbol));
}

void Tokens::fail(const Token& at, const std::string& cause) const {
  const std::string_view before = text_.substr(0, at.text.data() - text_.data());
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  const std::string lineLabel =
      text_.find('\n') == std::string_view::npos ? "" : fmt::format("line {}, ", std::ranges::count(before, '\n') + 1);
  throw Error(fmt::format("{}{}column {}: {}", label_, lineLabel,
                          std::ssize(line) - std::ranges::count_if(line, continuesCharacter) + 1, cause));
}

void Tokens::failExpecting(const std::string& expected) const {
  fail(next_, fmt::format("expected {}, and found {}", expected, describe(next_)));
}

Token Tokens::scan() {
  rest_ = afterBlanksAndComments(rest_);
  Token token{Token::END, rest_};
  if (rest_.empty()) return token;
  if (isDigit(rest_[0]) || (rest_.size() > 1 && rest_[0] == '.' && isDigit(rest_[1]))) {
    token = scanNumber();
  } else if (isInName(rest_[0])) {
    token = {Token::NAME, {rest_.begin(), std::ranges::find_if_not(rest_, isInName)}};
  } else {
    constexpr std::array<std::string_view, 9> pairs{"**", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
    const bool isPair = std::ranges::count(pairs, rest_.substr(0, 2)) > 0;
    token = {Token::SYMBOL,
             {rest_.begin(),
              isPair ? rest_.begin() + 2 : std::find_if_not(rest_.begin() + 1, rest_.end(), continuesCharacter)}};
  }
  rest_.remove_prefix(token.text.size());
  return token;
}

Token Tokens::scanNumber() const {
  const bool isHex = rest_.size() > 2 && (rest_.starts_with("0x") || rest_.starts_with("0X")) && isInName(rest_[2]);
  const char* const limit = rest_.data() + rest_.size();
  Token token{Token::NUMBER, rest_};
  auto [end, error] = std::from_chars(rest_.data() + (isHex ? 2 : 0), limit, token.number,
                                      isHex ? std::chars_format::hex : std::chars_format::general);
  if (error != std::errc{}) fail(token, "this number is malformed or out of range");
  // C's suffix for a float means nothing here.
  if (end != limit && (*end == 'i' || *end == 'j' || *end == 'f') && (end + 1 == limit || !isInName(end[1]))) {
    if (*end != 'f') token.kind = Token::IMAGINARY_NUMBER;
    ++end;
  }
  token.text = rest_.substr(0, end - rest_.data());
  return token;
}

}  // namespace inventor_cuda::algorithms::calculator
