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
  Dimensions before{};  ///< How many taps lie before the output sample, along each axis.
};

/// The caller keeps `scratch` between calls.
void correlate(Stream stream, const ConstArrayView& source, const ArrayView& result, const Taps& taps,
               Boundary boundary, Buffer& scratch);

/// Applies a line of taps along x, then y, then z. Lines without weights are skipped.
void correlateAxes(Stream stream, const ConstArrayView& source, const ArrayView& result,
                   const std::array<Taps, 3>& lines, Boundary boundary, Buffer& scratch);

/// The CPU implementation.
void correlateOnHost(const ConstArrayView& source, const ArrayView& result, const Taps& taps, Boundary boundary);

}  // namespace inventor_cuda::algorithms
