#pragma once

#include <memory>
#include <vector>

#include "algorithms/segment/Regions.h"
#include "inventor_cuda/core/Memo.h"

namespace inventor_cuda {

/// What SoCudaRegions gives, on the device of its labels.
struct RegionTable {
  /// The inputs are UINT32 labels, and optionally values. A table that somebody still holds is not measured again.
  static std::shared_ptr<const RegionTable> of(const std::vector<dataflow::StepPtr>& inputs,
                                               dataflow::NodeState& nodeState, algorithms::RegionSums& sums);

  /// Row after row. Waits for the device.
  std::vector<double> onHost() const;

  Layout layout;
  Buffer memory;
};

/// The inputs for RegionTable::of(), from a node's two fields.
std::vector<dataflow::StepPtr> describeRegions(Memo& memo, const SoSFNode& labels, const SoSFNode& values);

}  // namespace inventor_cuda
