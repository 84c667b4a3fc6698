#pragma once

#include <cmath>
#include <limits>

#include "algorithms/core/Elements.h"
#include "algorithms/reduce/Statistics.h"
#include "interop/Stream.h"

namespace inventor_cuda::algorithms {

/// How many of a sample's components are colours. One more is its opacity.
PORTABLE int colorComponents(int components) { return components < 3 ? 1 : 3; }

/// Maps a range of values to 0..1. A mapped value is called a level.
struct ValueScale {
  /// NaN stays NaN. Values outside the range are not clamped, except downwards on a logarithmic scale.
  PORTABLE float apply(double value) const {
    if (!isLogarithmic) return static_cast<float>((value - low) * factor);
    return value <= low ? 0.0F : static_cast<float>(std::log2(value / low) * factor);
  }

  PORTABLE float at(const ElementReader& values, std::int64_t index) const {
    // Most GPUs are slow at doubles.
    if (suitsFloat && values.type == ElementType::FLOAT) {
      return (values.at(TypeTag<float>{}, index) - floatLow) * floatFactor;
    }
    return apply(values.shown<double>(index));
  }

  /// Like at(), but an infinite value also gives NaN, and levels are clamped so that they can be interpolated.
  PORTABLE float finiteAt(const ElementReader& values, std::int64_t index) const {
    const float level = at(values, index);
    if (!isLogarithmic && std::abs(level) <= farthestLevel) return level;
    return std::isfinite(values.shown<double>(index)) ? clamped(level, -farthestLevel, farthestLevel) : NAN;
  }

  /// The value at a level.
  double valueAt(double level) const { return isLogarithmic ? low * std::exp2(level / factor) : low + level / factor; }

  bool isEmpty() const { return factor == 0; }
  bool operator==(const ValueScale&) const = default;

  static constexpr float farthestLevel = 1e6F;

  double low;
  double factor;
  float floatLow;
  float floatFactor;
  bool isLogarithmic;
  bool suitsFloat;
};

/// How to find the range.
struct ScaleRule {
  /// The range holds `low` to `high`, if that is not empty, and the data as well if `followsData`.
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
  bool followsData = true;
  bool isLogarithmic = false;

  /// `bounds` has a summary for each component. It is read only if the rule follows the data.
  PORTABLE ValueScale resolve(const Statistics* bounds, int components) const {
    double from = low;
    double to = high;
    for (int component = 0; followsData && component < colorComponents(components); ++component) {
      if (bounds[component].count == 0) continue;
      from = lesserOf(from, bounds[component].min);
      to = greaterOf(to, bounds[component].max);
    }
    // A spectrum's smallest magnitude is rounding noise or zero, and would waste the colours.
    constexpr double widestAutomaticRatio = 1e6;
    if (isLogarithmic && followsData) from = greaterOf(from, to / widestAutomaticRatio);
    const bool isEmpty = !(from < to) || (isLogarithmic && from <= 0);
    if (isEmpty) return {0, 0, 0, 0, false, false};
    const double factor = 1 / (isLogarithmic ? std::log2(to / from) : to - from);
    const bool suitsFloat = !isLogarithmic && factor > 1e-30 && factor < 1e30;
    return {from,
            factor,
            suitsFloat ? static_cast<float>(from) : 0,
            suitsFloat ? static_cast<float>(factor) : 0,
            isLogarithmic,
            suitsFloat};
  }
};

/// Resolves the rule on the device that holds the bounds, so that they need not be copied to the host.
void resolveScale(Stream stream, const ScaleRule& rule, const Statistics* bounds, int components, ValueScale* result);

}  // namespace inventor_cuda::algorithms
