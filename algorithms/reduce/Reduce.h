#pragma once

#include <cstdint>

#include "algorithms/reduce/Statistics.h"
#include "interop/ArrayView.h"
#include "interop/Buffer.h"

/// Reductions skip NaN. Integer sums are exact up to 2^53, and float sums are accurate to 40 bits of the largest term.
/// The order of additions is fixed, so results repeat bit for bit. The caller keeps `scratch`, so that the next call
/// allocates nothing.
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

/// Like summarizeComponents(), but infinities count as NaN, so that the bounds can be used for drawing.
void summarizeFinite(Stream stream, const ConstArrayView& source, Statistics* results, Buffer& scratch);

/// A summary on the host of all of an array's finite elements, in which infinities count as NaN.
class FiniteSummary {
 public:
  /// Waits for the device, unless the version is that of the last call.
  const Statistics& of(Stream stream, const ConstArrayView& source, std::uint64_t version) {
    if (version == version_) return summary_;
    auto* const onDevice = result_.reserveFor<Statistics>(stream.context(), 1);
    summarizeFinite(stream, {source.data, {source.layout.type, {source.layout.elementCount(), 1, 1}}}, onDevice,
                    scratch_);
    stream.download(&summary_, onDevice, sizeof(summary_));
    version_ = version;
    return summary_;
  }

 private:
  Buffer result_;
  Buffer scratch_;
  Statistics summary_;
  std::uint64_t version_ = 0;
};

}  // namespace inventor_cuda::algorithms
