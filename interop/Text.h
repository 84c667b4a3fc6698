#pragma once

#include <string>
#include <string_view>

#include "interop/ArrayView.h"

// nvcc cannot compile the checks in fmt 9, so this header does without it.
namespace inventor_cuda {

constexpr bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }

/// Changes only ASCII letters, whatever the locale.
inline std::string lowerCase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::string toText(const Dimensions& size);
std::string bytesToText(std::size_t bytes);
/// The shortest text that parses back to the same number.
std::string exactText(double number);

}  // namespace inventor_cuda
