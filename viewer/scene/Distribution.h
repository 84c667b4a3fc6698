#pragma once

#include <vector>

#include "scene/Selection.h"

namespace viewer {

/// The finite values of a selection. Unlike a histogram's bins, they are not spoiled by a few far outliers.
class Distribution {
 public:
  explicit Distribution(const Selection& samples, int component = 0);

  /// If not, the other calls mean nothing.
  bool varies() const { return !values_.empty() && values_.front() < values_.back(); }

  std::size_t count() const { return values_.size(); }
  float quantile(double share) const;
  /// The share of the values that are less than or equal to this.
  double shareUpTo(float value) const;
  Distribution above(float value) const;

  /// Otsu's threshold: the greatest value of the lower one of the two most distinct classes.
  float threshold() const;

 private:
  Distribution() = default;

  std::vector<float> values_;  ///< Sorted.
};

}  // namespace viewer
