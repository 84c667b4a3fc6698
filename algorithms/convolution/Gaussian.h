#pragma once

#include <array>
#include <vector>

#include "algorithms/convolution/Correlate.h"
#include "algorithms/convolution/VolumePass.h"

namespace inventor_cuda::algorithms {

inline constexpr double maxSigma = 1e6;

struct GaussianWorkspace {
  std::vector<std::byte> uploaded;
  Buffer weights;
  Buffer scratch;
  VolumePass volume;
};

/// As scipy.ndimage.gaussian_filter, which reaches out to 4 sigma. Sigmas are in samples, from 0 to maxSigma.
void gaussian(Stream stream, const ConstArrayView& source, const ArrayView& result, const std::array<double, 3>& sigma,
              Boundary boundary, GaussianWorkspace& workspace);

}  // namespace inventor_cuda::algorithms
