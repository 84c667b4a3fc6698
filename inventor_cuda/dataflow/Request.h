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

/// While this object lives, an allocation in this thread first makes room in the cache. It fails if it exceeds a budget
/// that the user has chosen.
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
  /// Whether the result is at hand, or can be computed as one tile.
  bool fitsWhole(const Step& step);
  /// Makes the checks that need no memory, such as whether a file is as long as its header says.
  void prepare(const Step& step);
  /// The bytes that are left for work on the step's device.
  std::size_t roomBeside(const Step& step) const { return cache_->roomOn(*step.context); }
  bool isThere(const Step& step) const { return cache_->has(step); }

  /// Visits a box in as few parts as the budget allows. With `isInOrder` the parts are contiguous, and in the order of
  /// the box's memory. A part stays valid until the work that its visit has queued in the step's stream is done.
  void forEachPart(const Step& step, const Box& box, const PartVisitor& visit, bool isInOrder = false);

  /// Writes the step to a temporary file first if each box would otherwise compute whole lines or wide margins again.
  void expectAllBoxesOf(const Step& step);

  /// Copies the box into dense memory in the step's context.
  void copyBoxTo(void* memory, const Step& step, const Box& box);

  /// Like forEachPart(), but the parts are in host memory, in order, and of a bounded size.
  void forEachRunOnHost(const Step& step, const Box& box, const std::function<void(const Part&)>& visit);

  /// A box that must be read from a file, if the wanted box is computed as one tile.
  struct FileBox {
    std::shared_ptr<const Reader> reader;
    Box box;
    std::size_t bytes = 0;
    void* host = nullptr;
  };
  std::vector<FileBox> fileBoxesFor(const Step& step, const Box& box);
  /// Supplies boxes that have been read already. Their memory must stay valid until the stream's work is done.
  void supply(std::vector<FileBox> boxes) { supplied_ = std::move(boxes); }

 private:
  class Parts;
  struct JobResults;

  const Step& chosen(const Step& step);
  bool fits(const Plan& plan);
  /// Drops cached results that the step would start from, if they leave too little room. Tiles compute them again.
  void giveUpInputsFor(const Step& step, std::size_t bytes);
  /// Returns null unless the step is small and its inputs are at hand. Planning would then take as long as the launch.
  std::shared_ptr<Array> withoutPlan(const Step& step);
  std::shared_ptr<Array> asOneTile(const Step& step, const Plan& plan);
  std::shared_ptr<Array> inParts(const Step& step);
  /// Computes once what every tile would need whole.
  void prepareTiles(const Step& step, const Box& box);
  /// Throws if the needs exceed the room. The default budget, unlike a chosen one, may be exceeded a little.
  void requireRoom(const Step& step, const std::map<int, Plan::Need>& needs, bool isForWhole);
  bool useStages(const Step& step);
  /// Switches the step with the widest margin, among `step` and all that it needs, to its staged form. Returns whether
  /// there was such a step.
  bool stageWidest(const Step& step);
  void spill(const Step& step);
  void visitTiles(const Step& step, const Box& box, const Tiling& tiling, const PartVisitor& visit);

  /// Without `parts`, whole results go into the cache. Without `visit`, the last result goes into `held_`.
  void execute(const Plan& plan, Parts* parts, const std::function<void(const Part&)>& visit);
  /// Returns the job's result if that is whole and can be kept, and otherwise null.
  std::shared_ptr<Array> runJob(int number, JobResults& results);
  void run(const Step& step, const std::function<void(Workspace&)>& work);

  std::shared_ptr<Cache> cache_ = Cache::shared();
  GraphView graph_;
  AllocationHook hook_;
  /// The results that are needed until the request ends.
  std::map<Key, std::shared_ptr<Array>> held_;
  std::vector<const Step*> found_;  ///< The steps in `held_` whose results came from the cache.
  /// Maps a step's key to the step that is computed in its place.
  std::map<Key, StepPtr> replaced_;
  std::vector<FileBox> supplied_;
  std::map<const NodeState*, Cache::WorkspaceUse> workspaces_;
};

}  // namespace inventor_cuda::dataflow
