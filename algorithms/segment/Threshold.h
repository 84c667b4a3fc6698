#pragma once

#include <span>

#include "algorithms/histogram/Histogram.h"

namespace inventor_cuda::algorithms {

enum class ThresholdMethod { OTSU, TRIANGLE, LI };

/// Finds a level as scikit-image does, from a histogram of the finite samples.
class LevelSearch {
 public:
  /// The samples must not all be equal.
  LevelSearch(ThresholdMethod method, const Statistics& finite, ElementType type);

  double levelFor(std::span<const double> counts) const;

  /// The bins and the range of the histogram that levelFor() needs.
  int bins;
  BinRange range;

 private:
  ThresholdMethod method_;
  bool hasBinForEachValue_;
};

}  // namespace inventor_cuda::algorithms
