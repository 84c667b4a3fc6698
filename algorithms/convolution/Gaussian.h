#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "algorithms/convolution/Correlate.h"
#include "algorithms/convolution/VolumePass.h"

namespace inventor_cuda::algorithms {

inline constexpr double maxSigma = 1e6;

inline std::int64_t gaussianRadius(double sigma) { return static_cast<std::int64_t>(std::floor(4 * sigma + 0.5)); }

struct GaussianWorkspace {
  std::vector<std::byte> uploaded;
  Buffer weights;
  Buffer scratch;
  VolumePass volume;
};

/// Whether one kernel filters all axes at once. If not, gaussian() needs a work area of the result's size.
bool isOnePass(Stream stream, const Layout& result, const std::array<double, 3>& sigma);

/// As scipy.ndimage.gaussian_filter, which reaches out to 4 sigma. Sigmas are in samples, from 0 to maxSigma.
/// `inOnePass` is isOnePass() of the array that the source is a box of, since the kernels round differently.
void gaussian(Stream stream, const ConstArrayView& source, const ArrayView& result, const std::array<double, 3>& sigma,
              Boundary boundary, GaussianWorkspace& workspace, bool inOnePass);

}  // namespace inventor_cuda::algorithms
