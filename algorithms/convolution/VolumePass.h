#pragma once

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

  /// Each line has an odd count of weights. Returns false if the work does not suit it.
  bool run(Stream stream, const ConstArrayView& source, const ArrayView& result,
           const std::array<std::vector<double>, 3>& lines, Boundary boundary);

 private:
  std::string plan_;
  std::shared_ptr<Kernel> kernel_;
};

}  // namespace inventor_cuda::algorithms
