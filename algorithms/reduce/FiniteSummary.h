#pragma once

#include <cstdint>

#include "algorithms/reduce/Reduce.h"

namespace inventor_cuda::algorithms {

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
