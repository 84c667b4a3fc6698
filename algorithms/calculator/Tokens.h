#pragma once

#include <string>
#include <string_view>

namespace inventor_cuda::algorithms::calculator {

struct Token {
  enum Kind { END, NUMBER, IMAGINARY_NUMBER, NAME, SYMBOL };

  Kind kind = END;
  std::string_view text;
  double number = 0;
};

/// Cuts one expression into tokens, one ahead of the parser.
class Tokens {
 public:
  /// `label` comes before the line and column in error messages, such as "string 2, ".
  Tokens(std::string_view text, std::string label);

  const Token& peek() const { return next_; }
  Token take();
  /// Whether the next token is a name that a lone = follows.
  bool startsAssignment() const;
  /// Whether the text has something like Python's a // 2.
  bool skippedNumberAsComment() const;

  /// Takes the symbol if it is next.
  bool accept(std::string_view symbol);
  void expect(std::string_view symbol, std::string_view orElse = {});

  /// These throw an Error that starts with the token's column.
  [[noreturn]] void fail(const Token& at, const std::string& cause) const;
  [[noreturn]] void failExpecting(const std::string& expected) const;

 private:
  Token scan();
  Token scanNumber() const;

  std::string_view text_;
  std::string_view rest_;
  std::string label_;
  Token next_;
};

}  // namespace inventor_cuda::algorithms::calculator
