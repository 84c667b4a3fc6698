#pragma once

#include <map>
#include <memory>
#include <vector>

#include "inventor_cuda/dataflow/Cache.h"

namespace inventor_cuda::dataflow {

/// Gives the steps of one place in a graph on a coarser grid. What is there already, or is a source, is averaged down,
/// and the operations after that run on the result with their sizes scaled. It claims all these, so that the next step
/// of the same place costs only what has changed.
class Level {
 public:
  /// `owner` takes the blame.
  explicit Level(void* owner) : owner_(owner) {}
  Level(const Level&) = delete;
  Level& operator=(const Level&) = delete;
  ~Level();

  /// How many samples along each axis make one, so that at most `samples` are left and they are as even as can be.
  static Dimensions strideFor(const Layout& layout, std::int64_t samples);

  /// Null if it would be no quicker than the step itself.
  StepPtr of(const StepPtr& step, const Dimensions& stride);

 private:
  StepPtr coarsen(const StepPtr& step, const Dimensions& stride, std::map<Key, StepPtr>& done);

  void* owner_;
  std::shared_ptr<Cache> cache_ = Cache::shared();
  /// In the order of the steps, which keeps each one's plans from edit to edit.
  std::vector<std::shared_ptr<Site>> sites_;
  std::vector<std::unique_ptr<Cache::Claim>> claims_;
};

}  // namespace inventor_cuda::dataflow
