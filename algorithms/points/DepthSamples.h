#pragma once

#include "algorithms/screen/Pivot.h"
#include "interop/Stream.h"

namespace inventor_cuda::algorithms {

/// How deep the cloud is, judged by a few of its points. Its box would be stretched by every stray one.
struct DepthSamples {
  static constexpr int count = 256;

  std::array<float, count> depths;
  float mean;
  float deviation;
};

/// `samples` is an address in the stream's context.
void sampleDepths(Stream stream, const ConstArrayView& positions, const PivotedView& pivoted, DepthSamples* samples);

}  // namespace inventor_cuda::algorithms
