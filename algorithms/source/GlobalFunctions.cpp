#include "algorithms/source/GlobalFunctions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <string_view>
#include <utility>

#include "algorithms/source/Signature.h"
#include "algorithms/source/Tokens.h"

namespace inventor_cuda::algorithms::source {
namespace {

/// The tokens before the first `end` that is not inside parentheses.
Tokens until(Tokens tokens, Token end) {
  int depth = 0;
  const auto found = std::ranges::find_if(tokens, [&](Token token) {
    if (depth == 0 && token == end) return true;
    depth += token == "(" ? 1 : token == ")" ? -1 : 0;
    return false;
  });
  return {tokens.begin(), found};
}

Tokens after(Tokens tokens, std::size_t count) { return tokens.subspan(std::min(count, tokens.size())); }

/// The tokens before the first one occurs again, so that unclosed brackets are not scanned to the end each time.
Tokens untilNext(Tokens tokens) { return {tokens.begin(), std::ranges::find(after(tokens, 1), tokens[0])}; }

class Outliner {
 public:
  explicit Outliner(const std::string& text) : text_(&text), outline_{text} {
    const std::vector<Token> tokens = tokensOf(text);
    for (std::size_t index = 0; index < tokens.size(); ++index) {
      if (tokens[index] == "#") dropHeader(after(tokens, index));
      if (tokens[index] == "__launch_bounds__") launchBounds_ = take(untilNext(after(tokens, index)));
      if (tokens[index] == "__global__") readHead(untilNext(after(tokens, index)));
      if (tokens[index] == "{" || tokens[index] == ";") endHead(tokens[index] == "{");
    }
  }

  const Outline& outline() const { return outline_; }

 private:
  Span spanOf(Tokens tokens) const {
    const auto start = static_cast<std::size_t>(tokens.front().data() - text_->data());
    return {start, tokens.back().data() + tokens.back().size() - tokens.front().data() + std::size_t{0}};
  }

  void blank(Span span) {
    std::ranges::replace_if(
        std::span(outline_.text).subspan(span.start, span.size), [](char letter) { return letter != '\n'; }, ' ');
  }

  void dropHeader(Tokens tokens) {
    constexpr std::array headers{
        "cfloat", "cmath", "cstdint", "cstdio", "cuda", "cuda_runtime", "device_launch_parameters",
        "float",  "math",  "stdint",  "stdio"};
    if (tokens.size() < 2 || tokens[1] != "include") return;
    const Tokens directive = until(tokens, ">");
    if (directive.size() < 4 || directive.size() > 6 || directive.size() == tokens.size() || tokens[2] != "<" ||
        std::ranges::count(headers, tokens[3]) == 0) {
      throw SourceError(lineOf(tokens[0], *text_),
                        "no header can be included; C's mathematical functions and the sized integers are there");
    }
    blank(spanOf(tokens.first(directive.size() + 1)));
  }

  /// Takes a word and the brackets after it out of the text.
  std::string take(Tokens tokens) {
    const Span span = spanOf(tokens.first(std::min(until(after(tokens, 2), ")").size() + 3, tokens.size())));
    blank(span);
    return text_->substr(span.start, span.size);
  }

  void readHead(Tokens tokens) {
    const std::size_t start = spanOf(tokens.first(1)).start;
    line_ += lineOf(tokens[0], std::string_view(*text_).substr(lastHead_)) - 1;
    lastHead_ = start;
    outline_.text.replace(start, tokens[0].size(), "__device__");
    Tokens before = until(tokens, "(");
    while (!before.empty() && before.back() == "__launch_bounds__") {
      tokens = after(tokens, before.size() + until(after(tokens, before.size() + 1), ")").size() + 2);
      before = until(tokens, "(");
    }
    if (before.empty()) return;
    head_ = {std::string(before.back()), line_};
    for (Tokens list = until(after(tokens, before.size() + 1), ")"); !list.empty();) {
      const Tokens words = until(list, ",");
      if (words.size() > 1) head_.parameters.push_back(parameterOf(words));
      list = after(list, words.size() + 1);
    }
  }

  GlobalFunction::Parameter parameterOf(Tokens words) const {
    words = words.first(std::max<std::size_t>(std::min(until(words, "=").size(), until(words, "[").size()), 2));
    GlobalFunction::Parameter parameter{std::string(words.back()), spanOf(words.first(words.size() - 1))};
    if (const Tokens pointee = until(words, "*"); pointee.size() < words.size()) {
      for (const Token word : pointee) parameter.pointee += fmt::format("{} ", word);
    }
    return parameter;
  }

  void endHead(bool isDefinition) {
    head_.launchBounds = std::exchange(launchBounds_, "");
    if (isDefinition && !head_.name.empty()) outline_.functions.push_back(head_);
    head_ = {};
  }

  const std::string* text_;
  Outline outline_;
  GlobalFunction head_;
  std::string launchBounds_;
  /// The place and the line of the last __global__.
  std::size_t lastHead_ = 0;
  int line_ = 1;
};

}  // namespace

Outline outlineOf(const std::string& text) { return Outliner(text).outline(); }

}  // namespace inventor_cuda::algorithms::source
