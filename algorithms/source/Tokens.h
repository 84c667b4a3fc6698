#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

namespace inventor_cuda::algorithms::source {

/// A word, a literal or one punctuation character of C++, as a view into the text.
using Token = std::string_view;
using Tokens = std::span<const Token>;

/// Without the comments.
std::vector<Token> tokensOf(std::string_view text);

inline int lineOf(Token token, std::string_view text) {
  return 1 + static_cast<int>(std::count(text.begin(), token.begin(), '\n'));
}

}  // namespace inventor_cuda::algorithms::source
