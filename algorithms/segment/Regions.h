#pragma once

#include <span>
#include <string>
#include <vector>

#include "algorithms/segment/Crofton.h"
#include "interop/Buffer.h"

namespace inventor_cuda::algorithms {

std::vector<std::string> regionColumns(bool hasValues);

/// Measures labelled regions, a part of the array at a time. All sums are of whole numbers, so they do not depend on
/// the order of the threads, on the parts or on the device. Memory grows with the number of distinct labels.
class RegionSums {
 public:
  /// Sums of squared indices must fit into 64 bits within a warp.
  static constexpr std::int64_t longestSide = 1 << 26;

  /// UINT32 labels and real values, or no values, in a box of whole rows. `shared` of its first rows or slices, along
  /// the slowest axis, were in the part before.
  struct Slab {
    ConstArrayView labels;
    ConstArrayView values;
    Dimensions origin{};
    Dimensions shared{};
  };

  void start(Stream stream, const Layout& labels);
  /// Each slab but the first shares one row or slice. Waits for the device.
  void add(Stream stream, const Slab& slab);
  /// If there are values, pass each slab here after all add() calls, since the sums are scaled by each region's range.
  void addValues(Stream stream, const Slab& slab);

  std::int64_t rowCount() const { return std::ssize(order_); }
  /// DOUBLE, with the columns of regionColumns() along x, in the order of the labels.
  void writeTable(Stream stream, const ArrayView& table);

 private:
  struct Index;

  Index index() const;
  void makeSlots(Stream stream, std::int64_t count);
  void collectLabels(Stream stream, const Slab& slab);

  Layout layout_;
  GridMeasure measure_;
  std::int64_t slotCount_ = 0;
  std::vector<std::uint64_t> order_;  ///< A label in the high 32 bits, and its record's number in the low 32.
  Buffer slots_;
  Buffer labels_;
  Buffer records_;
  Buffer copies_;
  Buffer rows_;
};

}  // namespace inventor_cuda::algorithms
