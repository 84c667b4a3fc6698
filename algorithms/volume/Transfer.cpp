#include "algorithms/volume/Transfer.h"

#include <span>

namespace inventor_cuda::algorithms {
namespace {

template <class Bin>
const Bin* uploaded(Stream stream, const std::vector<Bin>& bins, Buffer& memory) {
  auto* const copy = memory.reserveFor<Bin>(stream.context(), std::ssize(bins));
  stream.upload(copy, bins.data(), std::span(bins).size_bytes());
  return copy;
}

}  // namespace

void Transfer::set(Stream stream, const std::function<Look(float)>& lookAt) {
  // An opacity of 1 would be an infinite density.
  constexpr double mostOpaque = 1 - 1e-6;
  densities_.resize(transferBins);
  colors_.resize(transferBins);
  double densitySum = 0;
  double momentSum = 0;
  int visible = 0;
  for (int bin = 0; bin < transferBins; ++bin) {
    const Look look = lookAt(static_cast<float>(bin) / (transferBins - 1));
    const double density = -std::log1p(-clamped<double>(look.opacity, 0, mostOpaque));
    const double moment = density * (bin + 0.5);
    densities_[bin] = {static_cast<float>(densitySum), static_cast<float>(density), static_cast<float>(momentSum),
                       static_cast<float>(moment)};
    const auto [red, green, blue] = look.color;
    colors_[bin] = {{clamped(red, 0.0F, 1.0F), clamped(green, 0.0F, 1.0F), clamped(blue, 0.0F, 1.0F)}, visible};
    densitySum += density;
    momentSum += moment;
    visible += density > 0 ? 1 : 0;
  }
  onDevice_ = {uploaded(stream, densities_, densityMemory_), uploaded(stream, colors_, colorMemory_)};
}

}  // namespace inventor_cuda::algorithms
