#pragma once

#include <inventor_cuda/toolkit/views/Selection.h>

#include <array>
#include <vector>

namespace inventor_cuda::toolkit {

using Range = std::array<double, 2>;

/// The finite values of a selection. Unlike a histogram's bins, they are not spoiled by a few far outliers.
class Distribution {
 public:
  explicit Distribution(const Selection& samples, int component = 0);

  /// If not, the other calls mean nothing.
  bool varies() const { return !values_.empty() && values_.front() < values_.back(); }

  std::size_t count() const { return values_.size(); }
  double quantile(double share) const;
  /// The share of the values that are less than or equal to this.
  double shareUpTo(double value) const;
  Distribution above(double value) const;

  /// From the least to the greatest value, without those of the outermost `share` that lie far out.
  Range rangeWithoutOutliers(double share) const;

  /// Otsu's threshold: the greatest value of the lower one of the two most distinct classes.
  double threshold() const;

 private:
  Distribution() = default;

  std::vector<double> values_;  ///< Sorted.
};

}  // namespace inventor_cuda::toolkit
