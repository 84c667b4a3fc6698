#include "algorithms/reduce/HostSchedule.h"
#include "algorithms/reduce/Reduce.h"

#ifdef __CUDACC__
#include "algorithms/reduce/CudaSchedule.cuh"
#endif

namespace inventor_cuda::algorithms {
namespace {

bool reduces(ReduceAxis axis, std::size_t dimension) {
  return axis == ReduceAxis::ALL || static_cast<std::size_t>(axis) == dimension + 1;
}

Reduction reductionOf(const ConstArrayView& source, ReduceAxis axis) {
  Reduction reduction{.source = source.data, .length = 1, .inner = source.layout.components};
  reduction.sampleVolume = std::abs(source.layout.signedSampleVolume());
  std::int64_t* kept = &reduction.inner;
  for (std::size_t dimension = 0; dimension < 3; ++dimension) {
    const bool isReduced = reduces(axis, dimension);
    if (isReduced) kept = &reduction.outer;
    (isReduced ? reduction.length : *kept) *= source.layout.dimensions[dimension];
  }
  return reduction;
}

void run(Stream stream, ElementType type, const Reduction& reduction, Buffer& scratch) {
  if (reduction.resultCount() == 0) return;
#ifdef __CUDACC__
  if (!stream.isHost()) {
    return visitType(type, [&](auto tag) {
      using T = typename decltype(tag)::Type;
      if constexpr (std::is_same_v<T, float> || std::is_same_v<T, Complex<float>>) {
        if (stream.device().hasSlowDoubles()) return reduceOnCuda<T, true>(stream, reduction, scratch);
      }
      reduceOnCuda<T, false>(stream, reduction, scratch);
    });
  }
#endif
  reduceOnHost(stream.context(), type, reduction, scratch);
}

}  // namespace

Layout reducedLayout(const Layout& source, ReduceOperation operation, ReduceAxis axis) {
  Layout result = source;
  for (std::size_t dimension = 0; dimension < 3; ++dimension) {
    if (reduces(axis, dimension)) result.dimensions[dimension] = 1;
  }
  if (operation == ReduceOperation::MIN || operation == ReduceOperation::MAX) return result;
  result.description = source.description.blended();
  // A float could not hold the sum of integers exactly.
  if (isInteger(source.type)) return result.as(ElementType::DOUBLE);
  return operation == ReduceOperation::STDDEV ? result.as(realTypeFor(source.type)) : result;
}

void reduce(Stream stream, const ConstArrayView& source, const ArrayView& result, ReduceOperation operation,
            ReduceAxis axis, Buffer& scratch) {
  Reduction reduction = reductionOf(source, axis);
  reduction.elements = result.data;
  reduction.elementType = result.layout.type;
  reduction.operation = operation;
  run(stream, source.layout.type, reduction, scratch);
}

void summarize(Stream stream, const ConstArrayView& source, Statistics* result, Buffer& scratch) {
  Reduction reduction = reductionOf(source, ReduceAxis::ALL);
  reduction.length = source.layout.elementCount();
  reduction.inner = 1;
  reduction.summaries = result;
  run(stream, source.layout.type, reduction, scratch);
}

void summarizeComponents(Stream stream, const ConstArrayView& source, Statistics* results, Buffer& scratch) {
  Reduction reduction = reductionOf(source, ReduceAxis::ALL);
  reduction.summaries = results;
  run(stream, source.layout.type, reduction, scratch);
}

void summarizeFinite(Stream stream, const ConstArrayView& source, Statistics* results, Buffer& scratch) {
  Reduction reduction = reductionOf(source, ReduceAxis::ALL);
  reduction.skipsInfinity = true;
  reduction.summaries = results;
  run(stream, source.layout.type, reduction, scratch);
}

}  // namespace inventor_cuda::algorithms
