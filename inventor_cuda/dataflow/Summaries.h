#pragma once

#include "inventor_cuda/dataflow/Request.h"

/// Statistics of arrays of any size. The functions that read an array wait for the device.
namespace inventor_cuda::dataflow {

/// The statistics of two arrays taken together.
Statistics merged(const Statistics& a, const Statistics& b);

/// Merges what `summarize` writes for each part, which is `count` summaries at an address in the stream's context.
std::vector<Statistics> foldSummaries(
    Stream stream, int count, const std::function<void(const PartVisitor&)>& forEachPart,
    const std::function<void(const ConstArrayView&, Statistics*, Buffer&)>& summarize);

/// Like Array::statistics() and Array::bounds(). The step remembers them if its array is too large to be held.
Statistics statisticsOf(const Step& step);
Array::Bounds boundsOf(const Step& step);

}  // namespace inventor_cuda::dataflow
