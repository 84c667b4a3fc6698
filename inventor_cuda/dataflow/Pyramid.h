#pragma once

#include <map>
#include <memory>
#include <vector>

#include "inventor_cuda/dataflow/Cache.h"

namespace inventor_cuda::dataflow {

/// Gives the steps of one place in a graph on coarser grids. A source's samples come from its file's own levels, or are
/// averaged down in one pass and kept in a file, and the operations after that run on them with their sizes scaled. It
/// claims all these steps, so that the next step of the same place costs only what has changed.
class Pyramid {
 public:
  struct Level {
    StepPtr step;                   ///< Any box of it costs about as much as its size.
    Dimensions stride;              ///< So many samples have become one. They are powers of two.
    bool isPreview = false;         ///< Whether an operation runs on coarse samples, and so gives only a likeness.
    bool isComputedInFull = false;  ///< Whether it needs a full result that is not there yet.
  };

  /// `owner` takes the blame.
  explicit Pyramid(void* owner) : owner_(owner) {}
  Pyramid(const Pyramid&) = delete;
  Pyramid& operator=(const Pyramid&) = delete;
  ~Pyramid();

  /// For a preview or an overview: at most `samples` are left, and they are as even as can be.
  static Dimensions strideFor(const Layout& layout, std::int64_t samples);
  static Dimensions overviewStrideFor(const Step& step);

  /// These compute nothing.
  Level at(const StepPtr& step, const Dimensions& stride) { return build(step, {stride}, SIZE_MAX, false)[0]; }
  Level overviewOf(const StepPtr& step) { return at(step, overviewStrideFor(*step)); }
  /// They do not rely on a large result in the cache, which the bricks would push out. With `areLabels`, no
  /// samples are averaged, whatever the step says that they are.
  std::vector<Level> forBricks(const StepPtr& step, const std::vector<Dimensions>& strides, bool areLabels);

  /// What a range or a histogram is taken from: the overview of a step that isTooLargeToSurvey(), unless averaging
  /// has left that blank. It throws as a Request does.
  StepPtr surveyOf(const StepPtr& step);

 private:
  struct Builder;

  std::vector<Level> build(const StepPtr& step, const std::vector<Dimensions>& strides, std::size_t mostBytesAtHand,
                           bool areLabels);

  void* owner_;
  std::shared_ptr<Cache> cache_ = Cache::shared();
  /// In the order of the steps, which keeps each one's plans from edit to edit.
  std::vector<std::shared_ptr<Site>> sites_;
  std::vector<std::unique_ptr<Cache::Claim>> claims_;
};

/// Whether one pass over it is too long to wait for, so that an overview must do for its range and its histogram.
bool isTooLargeToSurvey(const Step& step);

}  // namespace inventor_cuda::dataflow
