#pragma once

#include <map>
#include <memory>
#include <set>

#include "interop/Budget.h"
#include "interop/Error.h"
#include "inventor_cuda/dataflow/Cache.h"
#include "inventor_cuda/dataflow/Plan.h"
#include "inventor_cuda/dataflow/Staging.h"

namespace inventor_cuda::dataflow {

/// The work does not fit the budget, however it is cut. Nothing is wrong with the step, and a smaller box may do.
class OverBudget : public Error {
 public:
  OverBudget(Context& context, std::size_t neededBytes, std::size_t room, const char* remark = "");
};

/// While one lives, an allocation in this thread first takes its room from the cache, and fails beyond a chosen budget.
class BudgetScope {
 public:
  BudgetScope();

 private:
  AllocationHook hook_;
};

/// Computes what is asked of a graph: as one tile if that fits the budget, and otherwise in several.
/// Its calls throw a StepFailure, or Stopped.
class Request {
 public:
  Request();
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;
  ~Request();

  std::shared_ptr<Array> whole(const Step& asked);
  /// Whether the result is there, or can be computed as one tile.
  bool fitsWhole(const Step& step);
  /// Makes the checks that need no memory, such as whether a file is as long as its header says.
  void prepare(const Step& step);
  /// What is left for work on the step's device.
  std::size_t roomBeside(const Step& step) const { return cache_->roomOn(*step.context); }
  bool isThere(const Step& step) const { return cache_->has(step); }

  /// Visits a box in as few parts as fit. With `isInOrder` they are runs of the box, in the order of its memory.
  /// A part lasts until the work that its visit has queued in the step's stream is done.
  void forEachPart(const Step& step, const Box& box, const PartVisitor& visit, bool isInOrder = false);

  /// A step for which each box would compute whole lines or wide margins again goes into a temporary file first.
  void expectAllBoxesOf(const Step& step);

  /// Into dense memory in the step's context.
  void copyBoxTo(void* memory, const Step& step, const Box& box);

  /// The same as forEachPart() in host memory, in order, and in pieces of a bounded size.
  void forEachRunOnHost(const Step& step, const Box& box, const std::function<void(const Part&)>& visit);

  /// What a box takes of a file if it is one tile.
  struct FileBox {
    std::shared_ptr<const Reader> reader;
    Box box;
    std::size_t bytes = 0;
    void* host = nullptr;
  };
  std::vector<FileBox> fileBoxesFor(const Step& step, const Box& box);
  /// These have been read. Their memory lasts until the stream's work is done.
  void supply(std::vector<FileBox> boxes) { supplied_ = std::move(boxes); }

 private:
  class Parts;
  struct JobResults;

  const Step& chosen(const Step& step);
  bool fits(const Plan& plan);
  /// Results from the cache that a step would start from are computed again in tiles, if they leave it too little room.
  void giveUpInputsFor(const Step& step, std::size_t bytes);
  /// Null unless the step is small and has its inputs. Planning would then take as long as its launch.
  std::shared_ptr<Array> withoutPlan(const Step& step);
  std::shared_ptr<Array> asOneTile(const Step& step, const Plan& plan);
  std::shared_ptr<Array> inParts(const Step& step);
  /// Computes once what every tile would need whole.
  void prepareTiles(const Step& step, const Box& box);
  /// Throws unless the budget is only the usual one, and the device has the memory all the same.
  void requireRoom(const Step& step, const std::map<int, Plan::Need>& needs, bool isForWhole);
  bool useStages(const Step& step);
  /// Has the step with the widest margin, of those up to this one, go axis by axis. Returns whether there was one.
  bool stageWidest(const Step& step);
  void spill(const Step& step);
  void visitTiles(const Step& step, const Box& box, const Tiling& tiling, const PartVisitor& visit);

  /// Without `parts`, results that are whole go into the cache. Without `visit`, the last is held.
  void execute(const Plan& plan, Parts* parts, const std::function<void(const Part&)>& visit);
  /// Gives its result if that is whole and can be kept.
  std::shared_ptr<Array> runJob(int number, JobResults& results);
  void run(const Step& step, const std::function<void(Workspace&)>& work);

  std::shared_ptr<Cache> cache_ = Cache::shared();
  GraphView graph_;
  AllocationHook hook_;
  /// The results that are needed until the request ends.
  std::map<Key, std::shared_ptr<Array>> held_;
  std::vector<const Step*> found_;  ///< Those of them that came from the cache.
  /// The steps that are computed in another way.
  std::map<Key, StepPtr> replaced_;
  std::vector<FileBox> supplied_;
  std::map<const Site*, Cache::WorkspaceUse> workspaces_;
};

}  // namespace inventor_cuda::dataflow
