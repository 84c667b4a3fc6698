#pragma once

#include <functional>
#include <span>
#include <vector>

#include "algorithms/histogram/Histogram.h"
#include "interop/Buffer.h"

namespace inventor_cuda::algorithms {

enum class ThresholdMethod { OTSU, TRIANGLE, LI };

/// Finds a level as scikit-image does, from a histogram of the finite samples.
class LevelSearch {
 public:
  /// The samples must not all be equal.
  LevelSearch(ThresholdMethod method, const Statistics& finite, ElementType type);

  struct Work {
    Buffer counts;
    Buffer edges;
  };
  using Visitor = std::function<void(const ConstArrayView&)>;

  /// The histogram of the parts that `forEachPart` visits. Those of several calls add up.
  std::vector<double> count(Stream stream, Work& work, const std::function<void(const Visitor&)>& forEachPart) const;
  double levelFor(std::span<const double> counts) const;

  /// The bins and the range of the histogram that levelFor() needs.
  int bins;
  BinRange range;

 private:
  ThresholdMethod method_;
  bool hasBinForEachValue_;
};

}  // namespace inventor_cuda::algorithms
