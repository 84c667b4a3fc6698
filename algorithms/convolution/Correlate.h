#pragma once

#include <array>

#include "algorithms/core/Boundary.h"
#include "interop/ArrayView.h"
#include "interop/Buffer.h"

/// The direct method. Results are floating, and each component and each part of a complex number is filtered on its
/// own. A weight of 0 is left out, so that it spreads no NaN.
namespace inventor_cuda::algorithms {

/// A box of weights, x fastest, in the stream's context and in the result's precision.
struct Taps {
  std::int64_t count() const { return size[0] * size[1] * size[2]; }

  const void* weights = nullptr;
  Dimensions size{1, 1, 1};
  Dimensions before{};  ///< How many lie before the sample that they are for.
};

/// `scratch` is the caller's to keep.
void correlate(Stream stream, const ConstArrayView& source, const ArrayView& result, const Taps& taps,
               Boundary boundary, Buffer& scratch);

/// One line of taps after another: the first lies along x, and so on. Those without weights are left out.
void correlateAxes(Stream stream, const ConstArrayView& source, const ArrayView& result,
                   const std::array<Taps, 3>& lines, Boundary boundary, Buffer& scratch);

/// The CPU's schedule.
void correlateOnHost(const ConstArrayView& source, const ArrayView& result, const Taps& taps, Boundary boundary);

}  // namespace inventor_cuda::algorithms
