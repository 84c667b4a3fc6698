#pragma once

#include "algorithms/reduce/Accumulator.h"
#include "algorithms/reduce/Reduce.h"

namespace inventor_cuda::algorithms {

/// One reduction, for the CPU or a GPU. It sees the source as [outer][length][inner] and reduces the middle axis.
struct Reduction {
  const void* source = nullptr;
  std::int64_t outer = 1;
  std::int64_t length = 0;
  std::int64_t inner = 1;
  bool skipsInfinity = false;

  /// Either whole summaries are wanted...
  Statistics* summaries = nullptr;
  double sampleVolume = 1;

  /// ...or one figure of each, as the elements of an array.
  void* elements = nullptr;
  ElementType elementType = ElementType::DOUBLE;
  ReduceOperation operation = ReduceOperation::SUM;

  PORTABLE std::int64_t resultCount() const { return outer * inner; }

  template <class Value>
  PORTABLE void finish(std::int64_t index, Moments<Value> moments) const {
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    if (moments.count == 0) moments.min = moments.max = convert<Value>(nan);
    const auto count = static_cast<double>(moments.count);
    const auto sum = convert<Complex<double>>(moments.sum);
    const auto mean = convert<Complex<double>>(moments.sum / count);
    const double stddev = std::sqrt(moments.squaredDeviations / count);
    if (summaries) {
      summaries[index] = {moments.count,
                          moments.skipped,
                          shown(moments.min),
                          shown(moments.max),
                          sum.re,
                          mean.re,
                          stddev,
                          sum.re * sampleVolume,
                          sum.im,
                          mean.im};
      return;
    }
    Complex<double> figure{stddev, 0};
    if (operation == ReduceOperation::SUM) figure = sum;
    if (operation == ReduceOperation::MEAN) figure = mean;
    if (operation == ReduceOperation::MIN) figure = convert<Complex<double>>(moments.min);
    if (operation == ReduceOperation::MAX) figure = convert<Complex<double>>(moments.max);
    storeAs(elementType, elements, index, figure);
  }

  static PORTABLE double shown(double value) { return value; }
  static PORTABLE double shown(Complex<double> value) { return magnitude(value); }
};

}  // namespace inventor_cuda::algorithms
