#include "interop/Text.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>

namespace inventor_cuda {

std::string toText(const Dimensions& size) { return fmt::format("{} x {} x {}", size[0], size[1], size[2]); }

std::string bytesToText(std::size_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= 1024; ++unit) amount /= 1024;
  return fmt::format("{:g} {}", std::round(amount * 10) / 10, units.at(unit));
}

std::string exactText(double number) {
  std::array<char, 32> text{};
  // Adding zero turns -0 into 0.
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number + 0.0).ptr};
}

}  // namespace inventor_cuda
