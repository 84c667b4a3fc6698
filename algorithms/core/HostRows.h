#pragma once

#include <cstdint>

#include "algorithms/core/Boundary.h"
#include "interop/ArrayView.h"

/// The CPU's schedules convert a cache-sized run of elements at a time, so that their arithmetic needs no
/// instantiation for each type. `Real` is float or double.
namespace inventor_cuda::algorithms {

/// Numbers of a real type, `stride` apart.
struct HostRow {
  ElementType type;
  const void* data;
  std::int64_t first;
  std::int64_t stride = 1;
};

template <class Real>
void loadRow(const HostRow& row, std::int64_t count, Real* values);

/// Loads `count` items from `start` on, which may lie beyond the row's `length`. An item is `width` numbers.
template <class Real>
void loadRowWithBoundary(const HostRow& row, std::int64_t length, int width, Boundary boundary, std::int64_t start,
                         std::int64_t count, Real* values);

}  // namespace inventor_cuda::algorithms
