#pragma once

#include "inventor_cuda/dataflow/Request.h"

/// Statistics of arrays of any size. These wait for the device.
namespace inventor_cuda::dataflow {

/// Of two arrays together.
Statistics merged(const Statistics& a, const Statistics& b);

/// Merges what `summarize` writes for each part, which is `count` summaries at an address in the stream's context.
std::vector<Statistics> foldSummaries(
    Stream stream, int count, const std::function<void(const PartVisitor&)>& forEachPart,
    const std::function<void(const ConstArrayView&, Statistics*, Buffer&)>& summarize);

/// As Array's. The step remembers those of an array that is too large to be held.
Statistics statisticsOf(const Step& step);
Array::Bounds boundsOf(const Step& step);

}  // namespace inventor_cuda::dataflow
