#include "OptionValues.h"

#include <inventor_cuda/toolkit/Failure.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ranges>
#include <regex>
#include <string_view>

#include "Toolkit.h"

namespace viewer {
namespace {

[[noreturn]] void reject(const char* option, const std::string& text, const char* form) {
  throw UsageError(std::string(option) + " takes " + form + ", not \"" + text + '"');
}

template <class Number, class... Base>
std::optional<Number> toNumber(std::string_view text, Base... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base...);
  return error == std::errc{} && end == text.end() && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

/// Empty unless every part is a number.
template <class Number>
std::vector<Number> toNumbers(std::string_view text, std::string_view separators) {
  std::vector<Number> numbers;
  for (std::size_t start = 0; (start = text.find_first_not_of(separators, start)) != std::string_view::npos;) {
    const std::string_view part = text.substr(start, text.find_first_of(separators, start) - start);
    const std::optional<Number> number = toNumber<Number>(part);
    if (!number) return {};
    numbers.push_back(*number);
    start += part.size();
  }
  return numbers;
}

std::optional<Assignment> splitAssignment(const std::string& text) {
  const std::size_t equals = text.find('=');
  const std::size_t dot = text.rfind('.', equals);
  if (equals == std::string::npos || dot == std::string::npos || dot == 0 || dot + 1 == equals) return std::nullopt;
  return Assignment{text.substr(0, dot), text.substr(dot + 1, equals - dot - 1), text.substr(equals + 1)};
}

}  // namespace

Assignment parseAssignment(const std::string& text) {
  const std::optional<Assignment> assignment = splitAssignment(text);
  if (!assignment) reject("--set", text, "NODE.field=VALUE");
  return *assignment;
}

Sweep parseSweep(const std::string& text) {
  const std::optional<Assignment> target = splitAssignment(text);
  const std::vector<double> ends = target ? toNumbers<double>(target->value, ":") : std::vector<double>{};
  if (!target || ends.size() != 2) reject("--sweep", text, "NODE.field=FROM:TO");
  return {*target, ends[0], ends[1]};
}

Save parseSave(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0 || equals + 1 == text.size()) reject("--save", text, "NODE=FILE");
  return {text.substr(0, equals), text.substr(equals + 1)};
}

SbVec2s parseSize(const std::string& text) {
  const std::vector<short> sides = toNumbers<short>(text, "xX");
  if (sides.size() != 2 || std::ranges::min(sides) < 1) reject("--size", text, "WxH, each from 1 to 32767");
  return {sides[0], sides[1]};
}

std::size_t parseBytes(const std::string& text) {
  std::smatch parts;
  const bool hasForm =
      std::regex_match(text, parts, std::regex(R"(([0-9]{1,9}(\.[0-9]{1,9})?) ?([KMGT])(iB|B)?)", std::regex::icase));
  const auto power =
      static_cast<int>(hasForm ? std::string_view("KMGT").find(static_cast<char>(parts.str(3)[0] & ~0x20)) + 1 : 0);
  const double bytes = hasForm ? std::ldexp(std::stod(parts[1]), 10 * power) : 0;
  if (bytes < 1 || bytes > 0x1p60)
    throw UsageError("--memory takes a size with its unit, such as 512M or 8G, and not \"" + text + '"');
  return static_cast<std::size_t>(bytes);
}

SbColor parseColor(const std::string& text) {
  constexpr std::array<std::pair<std::string_view, unsigned>, 7> named{{{"black", 0x000000},
                                                                        {"white", 0xffffff},
                                                                        {"gray", 0x808080},
                                                                        {"grey", 0x808080},
                                                                        {"red", 0xff0000},
                                                                        {"green", 0x00ff00},
                                                                        {"blue", 0x0000ff}}};
  const std::string_view digits = std::string_view(text).substr(text.starts_with('#') ? 1 : 0);
  constexpr unsigned none = ~0U;
  unsigned rgb = digits.size() == 6 ? toNumber<unsigned>(digits, 16).value_or(none) : none;
  for (const auto& [name, value] : named) {
    if (name == text) rgb = value;
  }
  if (rgb != none) {
    float transparency = 0;
    return SbColor().setPackedValue(rgb << 8, transparency);
  }
  const std::vector<float> parts = toNumbers<float>(text, ", ");
  if (parts.size() != 3 || std::ranges::min(parts) < 0 || std::ranges::max(parts) > 1) {
    reject("--background", text, "#RRGGBB, R,G,B from 0 to 1, or black, white, gray, red, green, blue or transparent");
  }
  return {parts[0], parts[1], parts[2]};
}

void parseDevice(const std::string& text, Options& options) {
  const int index = toNumber<int>(text).value_or(-1);
  if (index < 0 && text != "auto" && text != "cpu" && text != "cuda")
    reject("--device, like INVENTOR_CUDA_DEVICE,", text, "auto, cpu, cuda or an index");
  options.deviceType = text == "auto" ? SoCudaDevice::AUTO : text == "cpu" ? SoCudaDevice::CPU : SoCudaDevice::CUDA;
  options.deviceIndex = index;
}

}  // namespace viewer
