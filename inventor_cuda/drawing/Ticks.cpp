#include "inventor_cuda/drawing/Ticks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace inventor_cuda {
namespace {

/// Formats a value with enough digits to tell it from a value one `step` away.
std::string labelOf(double value, double step) {
  constexpr int wholeDigits = 6;

  const double ratio = std::max(std::abs(value) / step, 1.0);
  return fmt::format("{:.{}g}", value + 0.0, std::clamp(static_cast<int>(std::log10(ratio)) + 2, wholeDigits, 15));
}

/// The multiples of a round step from `low` to `high`.
std::vector<double> roundValues(double low, double high, double step) {
  constexpr double slack = 1e-5;
  const double first = std::ceil(low / step - slack);
  std::vector<double> values;
  for (int index = 0; index <= (high / step + slack) - first; ++index) values.push_back((first + index) * step);
  return values;
}

}  // namespace

double roundStepAbove(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (power * factor >= least * (1 - 1e-6)) return power * factor;
  }
  return power * 10;
}

std::vector<Tick> ticksOf(double low, double high, int most, double leastStep) {
  std::vector<Tick> ticks;
  if (!std::isnormal(high - low) || high < low) return ticks;
  const double step = roundStepAbove(std::max((high - low) / (most - 1), leastStep));
  for (const double value : roundValues(low, high, step))
    ticks.push_back({(value - low) / (high - low), labelOf(value, step)});
  return ticks;
}

std::vector<Tick> ticksOf(const algorithms::ValueScale& scale, int most) {
  std::vector<Tick> ticks;
  if (scale.isEmpty()) return ticks;
  const double low = scale.valueAt(0);
  const double high = scale.valueAt(1);
  if (scale.isLogarithmic && high >= 100 * low) {
    const double decades = std::ceil(std::log10(high / low) / (most - 1) - 1e-6);
    for (const double exponent : roundValues(std::log10(low), std::log10(high), decades)) {
      const double value = std::pow(10, exponent);
      ticks.push_back({scale.apply(value), labelOf(value, value)});
    }
  } else {
    ticks = ticksOf(low, high, most);
    for (Tick& tick : ticks) tick.level = scale.apply(std::lerp(low, high, tick.level));
  }
  return ticks;
}

}  // namespace inventor_cuda
