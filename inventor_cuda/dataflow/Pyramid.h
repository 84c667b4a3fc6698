#pragma once

#include <map>
#include <memory>
#include <vector>

#include "inventor_cuda/dataflow/Cache.h"

namespace inventor_cuda::dataflow {

/// Makes steps that give one node's result on coarser grids. A source's samples come from its file's own levels, or are
/// averaged down in one pass and kept in a file. Later operations run on these samples, with their sizes scaled. The
/// pyramid claims all these steps in the cache, so that after an edit only what has changed is computed again.
class Pyramid {
 public:
  struct Level {
    StepPtr step;                   ///< Any box of this step costs time in proportion to the box's size.
    Dimensions stride;              ///< How many samples have become one along each axis. These are powers of two.
    bool isPreview = false;         ///< Whether an operation runs on coarse samples, so that the result is approximate.
    bool isComputedInFull = false;  ///< Whether the level needs a full-size result that is not computed yet.
  };

  /// Errors are reported against `owner`.
  explicit Pyramid(void* owner) : owner_(owner) {}
  Pyramid(const Pyramid&) = delete;
  Pyramid& operator=(const Pyramid&) = delete;
  ~Pyramid();

  /// The stride for a preview or an overview: at most `samples` are left, with spacings as equal as possible.
  static Dimensions strideFor(const Layout& layout, std::int64_t samples);
  static Dimensions overviewStrideFor(const Step& step);

  /// These functions only describe steps, and compute nothing.
  Level at(const StepPtr& step, const Dimensions& stride) { return build(step, {stride}, SIZE_MAX, false)[0]; }
  Level overviewOf(const StepPtr& step) { return at(step, overviewStrideFor(*step)); }
  /// The levels do not rely on a large result in the cache, which the bricks would push out. With `areLabels`, no
  /// samples are averaged, whatever the step's layout says that they mean.
  std::vector<Level> forBricks(const StepPtr& step, const std::vector<Dimensions>& strides, bool areLabels);

  /// The step to take a range or a histogram from: the overview if isTooLargeToSurvey(), unless averaging has made the
  /// overview constant. Otherwise the step itself. Throws as a Request does.
  StepPtr surveyOf(const StepPtr& step);

 private:
  struct Builder;

  std::vector<Level> build(const StepPtr& step, const std::vector<Dimensions>& strides, std::size_t mostBytesAtHand,
                           bool areLabels);

  void* owner_;
  std::shared_ptr<Cache> cache_ = Cache::shared();
  /// The node states are reused in the order of the steps, so that each step keeps its plans from edit to edit.
  std::vector<std::shared_ptr<NodeState>> nodeStates_;
  std::vector<std::unique_ptr<Cache::Claim>> claims_;
};

/// Whether a pass over the step takes too long, so that its range and its histogram must come from an overview.
bool isTooLargeToSurvey(const Step& step);

}  // namespace inventor_cuda::dataflow
