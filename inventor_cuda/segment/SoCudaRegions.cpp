#include <inventor_cuda/SoCudaRegions.h>

#include "inventor_cuda/segment/RegionTable.h"

using namespace inventor_cuda;

SO_CUDA_NODE_SOURCE(SoCudaRegions, SoCudaNode)

SoCudaRegions::SoCudaRegions() {
  SO_NODE_CONSTRUCTOR(SoCudaRegions);
  SO_CUDA_ADD_FIELD(labels, (nullptr), "Whole numbers, where 0 is the background");
  SO_CUDA_ADD_FIELD(values, (nullptr), "If there, the table also has their statistics in each region");
}

void SoCudaRegions::compute(Evaluation& run) const {
  Memo& memo = Memo::of(*this);
  const std::vector<dataflow::StepPtr> inputs = describeRegions(memo, labels, values);
  auto& table = run.state<std::shared_ptr<const RegionTable>>();
  table =
      blaming(labels, [&] { return RegionTable::of(inputs, *memo.nodeState(), run.state<algorithms::RegionSums>()); });
  run.adopt({table->memory.data(), table->layout});
}
