#pragma once

#include <array>
#include <utility>

#include "algorithms/convolution/Gaussian.h"

namespace inventor_cuda::algorithms {

/// AUTO is NEAREST for labels, and otherwise LINEAR after smoothing along the axes that shrink.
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

  ConstArrayView source;
  Dimensions size;
  Matrix toSource;
  Interpolation interpolation;
};

struct ResampleWorkspace {
  Buffer smoothed;
  GaussianWorkspace gaussian;
};

/// The least and the greatest that one row of a matrix gives over the indices of a grid.
std::pair<double, double> reachOf(const std::array<double, 4>& row, const Dimensions& size);

/// The result is floating, unless the task allows the source's type. More than half a sample outside the source it is
/// NaN, or 0 for labels. CUBIC is the Catmull-Rom spline.
void resample(Stream stream, const Resampling& task, const ArrayView& result, ResampleWorkspace& workspace);

}  // namespace inventor_cuda::algorithms
