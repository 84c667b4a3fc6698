#pragma once

#include <functional>

#include "interop/ArrayView.h"
#include "interop/Stream.h"

namespace inventor_cuda {

/// The result is empty if the boxes do not overlap.
Box overlapOf(const Box& a, const Box& b);
Box hullOf(const Box& a, const Box& b);

/// The linear index of `place` in the memory of `outer`, in samples.
std::int64_t offsetIn(const Box& outer, const Dimensions& place);
/// Whether the samples of `inner` follow each other in the memory of `outer`.
bool isRunOf(const Box& inner, const Box& outer);

/// Cuts a box into parts of `size`, or less at its far sides, and visits them in the order of the memory.
void forEachPart(const Box& box, const Dimensions& size, const std::function<void(const Box&)>& visit);
/// The size of parts that are contiguous in a box of `size`, and have at most `samples` samples.
Dimensions runSizeFor(const Dimensions& size, std::int64_t samples);

/// Copies the region `both` from the box `from` to the box `to` of the same array. Each box has its own dense memory.
void copyBox(Stream stream, const Box& both, std::size_t sampleBytes, const void* source, const Box& from,
             void* destination, const Box& to);

}  // namespace inventor_cuda
