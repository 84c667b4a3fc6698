#pragma once

#include <cstdint>

namespace inventor_cuda {

/// A summary of an array's elements, without its NaNs. If none is left, all but the counts and sums are NaN.
/// For complex data `min` and `max` are magnitudes, and `sum`, `mean` and `integral` are real parts.
struct Statistics {
  std::int64_t count = 0;  ///< Elements that are not NaN.
  std::int64_t nanCount = 0;
  double min = 0;
  double max = 0;
  double sum = 0;
  double mean = 0;
  double stddev = 0;    ///< Of the population.
  double integral = 0;  ///< The sum times the size of a sample in the world.
  double imaginarySum = 0;
  double imaginaryMean = 0;
};

}  // namespace inventor_cuda
