#pragma once

#include "algorithms/convolution/Gaussian.h"
#include "algorithms/reduce/Reduce.h"

namespace inventor_cuda::algorithms {

/// AUTO is NEAREST for labels and a palette's indices, and otherwise LINEAR after smoothing along the axes that shrink.
enum class Interpolation { AUTO, NEAREST, LINEAR, CUBIC };

struct Resampling {
  /// `toIndices` takes the result's indices to the source's. What is within a thousandth of a sample of whole numbers
  /// is made whole, since files hold their matrices in floats. An axis of length 1 in both is left alone.
  Resampling(Layout array, const Dimensions& resultSize, const Matrix& toIndices,
             Interpolation chosen = Interpolation::AUTO);

  /// If true, the result may have the source's type, and is 0 outside the source.
  bool isOfLabels() const {
    return source.description.meaning == Meaning::LABELS && interpolation <= Interpolation::NEAREST;
  }
  /// Whether each sample of the result is one of the source's, so that it may have the source's type.
  bool onlyReorders() const;
  /// Whether the result has values between those of the source.
  bool blends() const;
  /// Roughly how much of the result lies inside the source. It is 0 only if none does.
  double coveredShare() const;

  /// The box of the source that a box of the result reads. It is never empty.
  Box sourceBoxFor(const Box& box) const;
  /// The work memory for a box of the result of this size.
  std::size_t workBytes(const Dimensions& part) const;

  Layout source;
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
/// The two arrays are boxes that start at these origins.
void resample(Stream stream, const Resampling& task, const ConstArrayView& source, const Dimensions& sourceOrigin,
              const ArrayView& result, const Dimensions& resultOrigin, ResampleWorkspace& workspace);

}  // namespace inventor_cuda::algorithms
