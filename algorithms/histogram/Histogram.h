#pragma once

#include "algorithms/reduce/Statistics.h"
#include "interop/ArrayView.h"
#include "interop/Buffer.h"

namespace inventor_cuda::algorithms {

inline constexpr int maxBins = 1 << 24;

struct BinRange {
  double low = 0;
  double high = 1;
  /// NumPy computes the edges in single precision if the range comes from single-precision data.
  bool isFromData = false;
};

/// From the least finite element to the greatest, widened by a half each way if they are equal.
BinRange rangeOfData(const Statistics& finite, ElementType type);

/// Adds all elements to the DOUBLE bins of `counts`, at numpy.histogram's edges. Complex ones count by magnitude.
void addToHistogram(Stream stream, const ConstArrayView& source, const BinRange& range, const ArrayView& counts,
                    Buffer& edges);

}  // namespace inventor_cuda::algorithms
