#pragma once

#include <span>

#include "algorithms/histogram/Histogram.h"

namespace inventor_cuda::algorithms {

enum class ThresholdMethod { OTSU, TRIANGLE, LI };

/// Finds a level as scikit-image does, from a histogram of the finite samples.
class LevelSearch {
 public:
  /// The samples are not all equal.
  LevelSearch(ThresholdMethod method, const Statistics& finite, ElementType type);

  double levelFor(std::span<const double> counts) const;

  /// Of the histogram that it needs.
  int bins;
  BinRange range;

 private:
  ThresholdMethod method_;
  bool hasBinForEachValue_;
};

}  // namespace inventor_cuda::algorithms
