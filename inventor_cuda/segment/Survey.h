#pragma once

#include <functional>
#include <vector>

#include "inventor_cuda/dataflow/Request.h"

/// A pass over arrays of any size that leaves only a summary of them.
namespace inventor_cuda {

/// Slabs across an array's slowest axis that is longer than 1. Each but the first starts with the last slice of the one
/// before, so that all neighbours meet in some slab.
struct Slabs {
  explicit Slabs(const Dimensions& size) : whole(size), axis(size[2] > 1 ? 2 : 1) {}

  std::int64_t count() const { return (whole[axis] + thickness - 1) / thickness; }
  /// The box of `slabs` consecutive slabs.
  Box boxOf(std::int64_t first, std::int64_t slabs = 1) const;

  Dimensions whole;
  int axis;
  std::int64_t thickness = 1;
};

/// A node state for steps that last no longer than a survey. `blamed` is the node's own node state.
class TemporaryNodeState {
 public:
  explicit TemporaryNodeState(const dataflow::NodeState& blamed)
      : nodeState_(std::make_shared<dataflow::NodeState>(blamed.owner, false)) {}
  TemporaryNodeState(const TemporaryNodeState&) = delete;
  TemporaryNodeState& operator=(const TemporaryNodeState&) = delete;
  ~TemporaryNodeState() { cache_->release(*nodeState_); }

  const std::shared_ptr<dataflow::NodeState>& get() const { return nodeState_; }

 private:
  std::shared_ptr<dataflow::Cache> cache_ = dataflow::Cache::shared();
  std::shared_ptr<dataflow::NodeState> nodeState_;
};

/// Is called with each input's part in the box of `count` slabs, starting at slab `first`.
using SlabVisitor = std::function<void(Stream stream, const std::vector<dataflow::Part>& parts, std::int64_t first,
                                       std::int64_t count)>;

/// Visits all slabs in order, as many at once as fit beside what `workBytes` gives for their size.
void survey(const dataflow::NodeState& blamed, const std::vector<dataflow::StepPtr>& inputs, const Slabs& slabs,
            const std::function<std::size_t(const Dimensions&)>& workBytes, const SlabVisitor& visit);

}  // namespace inventor_cuda
