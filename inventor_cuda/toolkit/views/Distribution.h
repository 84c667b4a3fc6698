#pragma once

#include <Inventor/SbMatrix.h>
#include <Inventor/SbVec3d.h>
#include <inventor_cuda/SoCudaNode.h>
#include <inventor_cuda/toolkit/Ref.h>

#include <array>
#include <vector>

namespace inventor_cuda::toolkit {

/// An array that is quick to scan: the given one, or a coarse level of it if it is far larger than the budget.
class Overview {
 public:
  explicit Overview(SoCudaNode& array) : Overview(array, array.copyOverview()) {}
  /// If there is a `copy`, it is used in place of the array.
  Overview(SoCudaNode& array, std::optional<SoCudaNode::HostCopy> copy);

  SoCudaNode& node() const { return buffer_ ? *buffer_ : *array_; }
  bool isCoarse() const { return copy_.has_value(); }

 private:
  SoCudaNode* array_;
  std::optional<SoCudaNode::HostCopy> copy_;
  Ref<SoCudaNode> buffer_;
};

/// An even selection of an array's samples, small enough to study on the host.
class Selection {
 public:
  enum Kind {
    QUICK,       ///< For a very large array, the samples come from its overview.
    UNAVERAGED,  ///< Original samples, which may take a pass over the whole array.
    ROWS,        ///< Fewer rows, with no gaps in each. For a very large array they come from its middle.
  };

  explicit Selection(SoCudaNode& array, Kind kind = QUICK);

  int components() const { return layout_.components; }
  std::int64_t count() const { return layout_.sampleCount(); }
  std::int64_t rowLength() const { return layout_.dimensions[0]; }

  /// A complex value counts by its magnitude.
  double valueOf(std::int64_t sample, int component = 0) const;

  /// The samples as x, y and z.
  std::vector<SbVec3d> vectors() const;

  /// The sample's position in the world, by the array's matrix.
  SbVec3d placeOf(std::int64_t sample) const;

 private:
  Layout layout_;
  std::vector<double> numbers_;
};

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

  /// From the least to the greatest value. Values in the outermost `share` are left out if they lie far away.
  Range rangeWithoutOutliers(double share) const;

  /// Otsu's threshold: the greatest value of the lower one of the two most distinct classes.
  double threshold() const;

 private:
  Distribution() = default;

  std::vector<double> values_;  ///< Sorted.
};

}  // namespace inventor_cuda::toolkit
