#include "algorithms/convolution/Gaussian.h"

#include <algorithm>
#include <cmath>

#include "algorithms/core/Elements.h"

namespace inventor_cuda::algorithms {
namespace {

/// Taps that lie further out than the array is long meet the same samples as nearer ones, and are added to those.
std::vector<double> weightsOf(double sigma, std::int64_t length, Boundary boundary) {
  const std::int64_t radius = gaussianRadius(sigma);
  const std::int64_t reach = std::min(radius, length);
  std::vector<double> weights(2 * reach + 1);
  double sum = 0;
  for (std::int64_t offset = -radius; offset <= radius; ++offset) {
    const double weight = offset == 0 ? 1 : std::exp(-0.5 * std::pow(static_cast<double>(offset) / sigma, 2));
    sum += weight;
    const bool isPeriodic = boundary == Boundary::REFLECT || boundary == Boundary::WRAP;
    const bool isFolded = isPeriodic && std::abs(offset) > reach;
    weights[isFolded ? resolve(offset + reach, 2 * reach, Boundary::WRAP)
                     : std::clamp(offset, -reach, reach) + reach] += weight;
  }
  for (double& weight : weights) weight /= sum;
  return weights;
}

}  // namespace

bool isOnePass(Stream stream, const Layout& result, const std::array<double, 3>& sigma) {
  Dimensions reach{};
  for (int axis = 0; axis < 3; ++axis) {
    if (result.dimensions[axis] > 1) reach[axis] = std::min(gaussianRadius(sigma[axis]), result.dimensions[axis]);
  }
  return !stream.isHost() && VolumePass::suits(result, reach);
}

void gaussian(Stream stream, const ConstArrayView& source, const ArrayView& result, const std::array<double, 3>& sigma,
              Boundary boundary, GaussianWorkspace& workspace, [[maybe_unused]] bool inOnePass) {
  std::array<std::vector<double>, 3> all;
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t length = source.layout.dimensions[axis];
    all[axis] = weightsOf(length > 1 ? sigma[axis] : 0, length, boundary);
  }
#ifdef INVENTOR_CUDA_HAS_CUDA
  if (inOnePass) return workspace.volume.run(stream, source, result, all, boundary);
#endif

  const ElementType type = realTypeFor(result.layout.type);
  std::array<Taps, 3> lines;
  std::vector<std::byte> bytes;
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& weights = all[axis];
    lines[axis].size[axis] = std::ssize(weights);
    lines[axis].before[axis] = std::ssize(weights) / 2;
    for (const double weight : weights) {
      bytes.resize(bytes.size() + sizeOf(type));
      storeAs(type, &bytes[bytes.size() - sizeOf(type)], 0, weight);
    }
  }
  if (bytes != workspace.uploaded) {
    stream.upload(workspace.weights.reserve(stream.context(), bytes.size()), bytes.data(), bytes.size());
    workspace.uploaded = std::move(bytes);
  }
  const auto* next = static_cast<const std::byte*>(workspace.weights.data());
  for (Taps& line : lines) {
    if (line.count() > 1) line.weights = next;
    next += line.count() * sizeOf(type);
  }
  correlateAxes(stream, source, result, lines, boundary, workspace.scratch);
}

}  // namespace inventor_cuda::algorithms
