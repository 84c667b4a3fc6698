#pragma once

#include "algorithms/reduce/Statistics.h"
#include "interop/ArrayView.h"
#include "interop/Buffer.h"

/// Reductions skip NaN, and sum integers exactly up to 2^53, and floats to 40 bits of the largest.
/// They add in a fixed order, so results repeat bit for bit.
/// `scratch` is the caller's to keep, so that the next call allocates nothing.
namespace inventor_cuda::algorithms {

enum class ReduceOperation { SUM, MIN, MAX, MEAN, STDDEV };
enum class ReduceAxis { ALL, X, Y, Z };

Layout reducedLayout(const Layout& source, ReduceOperation operation, ReduceAxis axis);

/// Reduces each component on its own.
void reduce(Stream stream, const ConstArrayView& source, const ArrayView& result, ReduceOperation operation,
            ReduceAxis axis, Buffer& scratch);

/// Writes one summary of all elements to `result`, in the stream's context.
void summarize(Stream stream, const ConstArrayView& source, Statistics* result, Buffer& scratch);

/// Writes one summary for each component.
void summarizeComponents(Stream stream, const ConstArrayView& source, Statistics* results, Buffer& scratch);

/// The same, but infinities count as NaN, so the bounds are fit to draw with.
void summarizeFinite(Stream stream, const ConstArrayView& source, Statistics* results, Buffer& scratch);

}  // namespace inventor_cuda::algorithms
