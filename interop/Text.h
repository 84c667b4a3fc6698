#pragma once

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <string>
#include <string_view>

#include "interop/ArrayView.h"

namespace inventor_cuda {

constexpr bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }

/// Of ASCII letters only, whatever the locale.
inline std::string lowerCase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

inline std::string toText(const Dimensions& size) { return fmt::format("{} x {} x {}", size[0], size[1], size[2]); }

inline std::string bytesToText(std::size_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= 1024; ++unit) amount /= 1024;
  return fmt::format("{:g} {}", std::round(amount * 10) / 10, units.at(unit));
}

}  // namespace inventor_cuda
