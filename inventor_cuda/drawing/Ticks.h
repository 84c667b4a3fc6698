#pragma once

#include <string>
#include <vector>

#include "algorithms/color/ValueScale.h"

namespace inventor_cuda {

struct Tick {
  double level;  ///< From 0 to 1.
  std::string label;
};

/// The smallest step that is at least `least`, and is 1, 2 or 5 times a power of ten.
double roundStepAbove(double least);

/// Round values within the range or the scale, at most `most` of them, and at least `leastStep` apart.
std::vector<Tick> ticksOf(double low, double high, int most, double leastStep = 0);
std::vector<Tick> ticksOf(const algorithms::ValueScale& scale, int most);

}  // namespace inventor_cuda
