#pragma once

#include "algorithms/fft/Packing.h"

/// A transform would spread one hole, such as a NaN, over its whole result. These give it numbers in their place.
namespace inventor_cuda::algorithms {

/// Copies a floating array, and fills each hole smoothly from the samples around it along `axes`. Each real number of a
/// sample is on its own.
void fillHoles(Stream stream, const ConstArrayView& source, const ArrayView& filled, const FftAxes& axes,
               Buffer& scratch);

/// Copies the source's holes into a result of the same layout.
void restoreHoles(Stream stream, const ConstArrayView& source, const ArrayView& result);

/// For each part of an array that is transformed on its own along `axes`, the mean of a few of its numbers, holes
/// apart, or 0 if they lie around that. They have the precision that the source is filtered in, and its order.
void estimateOffsets(Stream stream, const ConstArrayView& source, const FftAxes& axes, void* offsets);

}  // namespace inventor_cuda::algorithms
