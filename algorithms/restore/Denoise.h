#pragma once

#include <array>

#include "interop/ArrayView.h"
#include "interop/Buffer.h"

/// Smoothing that keeps edges. The source is real, and the result has the layout `source.layout.asFloating()`.
/// Samples that are not finite stay, and spread to no others. Axes of length 1 do not count.
namespace inventor_cuda::algorithms {

/// One strength for each component, in the unit of the samples. 0 leaves the component unchanged.
using Strengths = std::array<double, maxComponents>;

/// How far the patches of non-local means reach from their middles, and how far they are sought.
struct PatchSearch {
  static constexpr PatchSearch of(bool isVolume) { return isVolume ? PatchSearch{1, 3} : PatchSearch{2, 6}; }
  /// Includes one more sample, for the neighbours that stand in for a hole.
  constexpr int reach() const { return patch + search + 1; }

  int patch;
  int search;
};

/// Each sample becomes a mean of those around it, with mirrored edges. A weight is exp(-d² / strength²), where d² is
/// the mean squared difference of the two samples' patches.
void nonLocalMeans(Stream stream, const ConstArrayView& source, const ArrayView& result, const Strengths& strengths);

/// As skimage.restoration.denoise_tv_chambolle, with the strength as `weight`, `max_num_iter` steps and an `eps` of 0.
/// For each element, `scratch` holds one number plus two for each axis.
void totalVariation(Stream stream, const ConstArrayView& source, const ArrayView& result, const Strengths& strengths,
                    int steps, Buffer& scratch);

/// The deviation of white noise in host memory, from the median difference between a sample and the mean of its
/// neighbours. Flat parts, such as padding, are left out. It is 0 if little is left.
double estimateNoise(const ConstArrayView& box, int component);

}  // namespace inventor_cuda::algorithms
