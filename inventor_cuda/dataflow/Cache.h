#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "inventor_cuda/dataflow/Step.h"

namespace inventor_cuda::dataflow {

/// Holds whole results by their keys, and the node states' workspaces. To stay within the budget, it frees whatever is
/// not in use. A result is in use while anything else holds its pointer. Only the scene's thread may use the cache.
class Cache {
 public:
  /// The cache and its contents live as long as somebody holds this pointer.
  static std::shared_ptr<Cache> shared();

  /// Marks a result as needed by a node now. A result with no claim is a spare. Spares get at most a tenth of the
  /// budget, and their memory is reused, but each node state's latest spare is kept for an undo.
  class Claim {
   public:
    Claim(Cache& cache, StepPtr step);
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    ~Claim();

   private:
    Cache* cache_;
    StepPtr step_;
  };

  /// Returns null if the step's result is not at hand.
  std::shared_ptr<Array> find(const Step& step);
  bool has(const Step& step) const { return step.given || results_.contains(step.key); }

  /// Memory for a step's result. It is taken from a spare result if one fits.
  std::shared_ptr<Array> allocate(const Step& step);
  void insert(const Step& step, std::shared_ptr<Array> result);
  void erase(const Step& step);
  /// Makes a result a spare even if it is claimed, so that its memory can be reused at once.
  void recycle(const Step& step);

  /// Marks a node state's workspace as in use, and measures its size.
  class WorkspaceUse {
   public:
    WorkspaceUse(Cache& cache, const Step& step);
    WorkspaceUse(const WorkspaceUse&) = delete;
    WorkspaceUse& operator=(const WorkspaceUse&) = delete;
    ~WorkspaceUse() { --nodeState_->users; }

    void measure(const std::function<void()>& work) const;

   private:
    std::shared_ptr<NodeState> nodeState_;
  };
  /// Frees the node state's workspace, and the spare memory that was kept for the node state's next run.
  void release(NodeState& nodeState);

  /// Memory outside the cache that is slow to fill again, and so is freed only for work that cannot fit otherwise.
  class Evictable {
   public:
    /// `giveUp` frees what it can on the given context's device, and returns whether it freed anything.
    explicit Evictable(std::function<bool(const Context&)> giveUp);
    Evictable(const Evictable&) = delete;
    Evictable& operator=(const Evictable&) = delete;
    ~Evictable() { cache_->evictables_.erase(this); }

   private:
    std::shared_ptr<Cache> cache_ = shared();
  };
  /// Returns whether there is more room now.
  bool giveUpReserves(const Context& context);

  /// The bytes that work can take on the device, once the cache has freed all that it can.
  std::size_t roomOn(Context& context) const;
  /// Frees the least recently used memory until `bytes` more fit. Returns whether they fit.
  bool makeRoom(Context& context, std::size_t bytes);
  /// Drops the spare results that exceed their share of the budget.
  void trim();

  /// If false, a result is recycled as soon as the work that it was computed for has read it.
  static inline bool keepsIntermediates = true;

 private:
  struct Result {
    std::shared_ptr<Array> array;
    std::shared_ptr<NodeState> nodeState;
    bool isRepeatable = false;
    std::uint64_t lastUse = 0;
  };

  using Entry = std::map<Key, Result>::iterator;

  void makeSpare(Entry entry);
  std::size_t spareBytesOn(const Context& context) const;
  void drop(Entry entry);
  void dropWorkspace(NodeState& nodeState);

  std::map<Key, Result> results_;
  std::map<Key, int> claims_;
  std::vector<Entry> spares_;  ///< The oldest first.
  std::set<std::shared_ptr<NodeState>, std::less<>> largeWorkspaces_;
  std::map<const Evictable*, std::function<bool(const Context&)>> evictables_;
  std::uint64_t clock_ = 0;
};

}  // namespace inventor_cuda::dataflow
