#pragma once

#include "algorithms/fft/Packing.h"

/// A transform would spread one hole, such as a NaN, over its whole result. These functions fill holes beforehand.
namespace inventor_cuda::algorithms {

/// Copies a floating array, and fills each hole smoothly from the samples around it along `axes`. Each real number of a
/// sample is filled separately.
void fillHoles(Stream stream, const ConstArrayView& source, const ArrayView& filled, const FftAxes& axes,
               Buffer& scratch);

/// Copies the source's holes into a result of the same layout.
void restoreHoles(Stream stream, const ConstArrayView& source, const ArrayView& result);

/// For each sub-array that is transformed separately along `axes`, writes the mean of a few of its values that are not
/// holes, or 0 unless they all have the same sign. The offsets have the filter's precision and the source's order.
void estimateOffsets(Stream stream, const ConstArrayView& source, const FftAxes& axes, void* offsets);

}  // namespace inventor_cuda::algorithms
