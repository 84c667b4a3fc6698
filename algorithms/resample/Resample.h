#pragma once

#include "algorithms/convolution/Gaussian.h"
#include "algorithms/reduce/FiniteSummary.h"

namespace inventor_cuda::algorithms {

/// AUTO is NEAREST for labels and a palette's indices, and otherwise LINEAR after smoothing along the axes that shrink.
enum class Interpolation { AUTO, NEAREST, LINEAR, CUBIC };

struct Resampling {
  /// `toIndices` takes the result's indices to the source's. What is within a thousandth of a sample of whole numbers
  /// is made whole, since files hold their matrices in floats. An axis of length 1 in both is left alone.
  Resampling(ConstArrayView array, const Dimensions& resultSize, const Matrix& toIndices,
             Interpolation chosen = Interpolation::AUTO);

  /// If so, the result may have the source's type, and has 0 outside it.
  bool isOfLabels() const {
    return source.layout.description.meaning == Meaning::LABELS && interpolation <= Interpolation::NEAREST;
  }
  /// Whether each sample of the result is one of the source's, so that it may have the source's type.
  bool onlyReorders() const;
  /// Whether the result has values between those of the source.
  bool blends() const;
  /// Roughly how much of the result lies inside the source. It is 0 only if none does.
  double coveredShare() const;

  ConstArrayView source;
  Dimensions size;
  Matrix toSource;
  Interpolation interpolation;
};

struct ResampleWorkspace {
  Buffer smoothed;
  Buffer filled;
  Buffer weights;
  FiniteSummary summary;
  std::uint64_t runs = 0;
  GaussianWorkspace gaussian;
};

/// The result is floating, unless the task allows the source's type. More than half a sample outside the source it is
/// NaN, or 0 for labels. CUBIC is the Catmull-Rom spline.
void resample(Stream stream, const Resampling& task, const ArrayView& result, ResampleWorkspace& workspace);

}  // namespace inventor_cuda::algorithms
