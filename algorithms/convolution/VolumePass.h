#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <vector>

#include "algorithms/core/Boundary.h"
#include "interop/ArrayView.h"
#include "interop/Kernel.h"

namespace inventor_cuda::algorithms {

/// Filters a large volume on a GPU along all its axes at once, by a kernel that is compiled for the counts of taps.
class VolumePass {
 public:
  static constexpr Dimensions leastSize{64, 16, 1};

  /// With more, the sums along z would not fit a thread's registers.
  static constexpr int mostTaps = 25;

  /// If a result suits, so does any box of it of at least `leastSize`. `reach` is the number of taps on each side.
  static bool suits(const Layout& result, const Dimensions& reach) {
    const auto [width, height, depth] = result.dimensions;
    // A small volume would not repay the compiling.
    return result.sampleCount() >= 1 << 22 && width >= leastSize[0] && height >= leastSize[1] &&
           result.type == ElementType::FLOAT && result.components == 1 && reach[2] > 0 &&
           2 * std::ranges::max(reach) < mostTaps && width * height <= INT32_MAX && height <= 65535 * leastSize[1];
  }

  /// Each line has an odd count of weights.
  void run(Stream stream, const ConstArrayView& source, const ArrayView& result,
           const std::array<std::vector<double>, 3>& lines, Boundary boundary);

 private:
  std::string plan_;
  std::shared_ptr<Kernel> kernel_;
};

}  // namespace inventor_cuda::algorithms
