#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "algorithms/core/Boundary.h"
#include "algorithms/fft/LinePass.h"
#include "algorithms/fft/Packing.h"
#include "algorithms/fft/RadialGain.h"

namespace inventor_cuda::algorithms {

/// Cutoffs are in cycles per unit of `spacing`, which is between samples along x, y and z.
struct FilterResponse {
  FilterMode mode = FilterMode::LOW_PASS;
  FilterProfile profile = FilterProfile::GAUSSIAN;
  double cutoff = 0.1;
  double highCutoff = 0.25;
  double order = 2;
  std::array<double, 3> spacing{1, 1, 1};
};

/// Keeps its kernels and its source's spectrum, so that a new response costs only the filtering and inverse passes.
class FftFilter {
 public:
  FftFilter();
  ~FftFilter();

  /// The result is floating, of the source's size. `sourceVersion` is never 0, and must change when the source does.
  /// For a new floating source, the call waits for the first pass to learn whether there are holes.
  void run(Stream stream, const ConstArrayView& source, std::uint64_t sourceVersion, const ArrayView& result,
           const FftAxes& axes, Boundary boundary, const FilterResponse& response);

  /// Half a step of Richardson-Lucy, with mirrored edges. `gains` has one gain for each bin of the cosine transform
  /// along `axes`, which are longer than 1. The source has no holes, and may be the result.
  template <class Real>
  void correct(Stream stream, const ConstArrayView& source, const ArrayView& result, const FftAxes& axes,
               const Real* gains, const Correction<Real>& correction);

  /// Whether the last source had any holes.
  bool hadHoles() const;

  /// An estimate of the memory that the filter keeps between calls.
  static std::size_t workBytes(const Layout& result, const FftAxes& axes, Boundary boundary,
                               const FilterResponse& response);

  struct State;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace inventor_cuda::algorithms
