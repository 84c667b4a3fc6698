#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "inventor_cuda/dataflow/Step.h"

namespace inventor_cuda::dataflow {

/// Whole results by their keys, and the sites' work areas. It gives up whatever nobody is using to keep to the budget.
/// A result is in use while somebody else has its pointer. It is for the scene's thread.
class Cache {
 public:
  /// It lasts, with all that it holds, for as long as somebody has the pointer.
  static std::shared_ptr<Cache> shared();

  /// Says that a node needs a result now. One that none does is spare: it gets a tenth of the budget at most, and its
  /// memory is reused, though a site's last one stays for an undo.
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

  /// Null unless it is there.
  std::shared_ptr<Array> find(const Step& step);
  bool has(const Step& step) const { return step.given || results_.contains(step.key); }

  /// Memory for a step's result, which is a spare one's if that fits.
  std::shared_ptr<Array> allocate(const Step& step);
  void insert(const Step& step, std::shared_ptr<Array> result);
  void erase(const Step& step);
  /// Makes a result spare although it is claimed, and the first to be reused.
  void recycle(const Step& step);

  /// Lends a site's workspace, and learns its size.
  class WorkspaceUse {
   public:
    WorkspaceUse(Cache& cache, const Step& step);
    WorkspaceUse(const WorkspaceUse&) = delete;
    WorkspaceUse& operator=(const WorkspaceUse&) = delete;
    ~WorkspaceUse() { --site_->users; }

    void measure(const std::function<void()>& work) const;

   private:
    std::shared_ptr<Site> site_;
  };
  /// Frees its workspace, and the spare memory that was waiting for its next run.
  void release(Site& site);

  /// Memory outside the cache that is slow to fill again, and so is given up only for work that cannot fit otherwise.
  class Reserve {
   public:
    /// `giveUp` frees what it can on that device, and returns whether that was anything.
    explicit Reserve(std::function<bool(const Context&)> giveUp);
    Reserve(const Reserve&) = delete;
    Reserve& operator=(const Reserve&) = delete;
    ~Reserve() { cache_->reserves_.erase(this); }

   private:
    std::shared_ptr<Cache> cache_ = shared();
  };
  /// Returns whether there is more room now.
  bool giveUpReserves(const Context& context);

  /// What work can take on the device, if all is given up that can be.
  std::size_t roomOn(Context& context) const;
  /// Gives up what has gone unused longest until `bytes` more fit. Returns whether they do.
  bool makeRoom(Context& context, std::size_t bytes);
  /// Holds the spare results to their share.
  void trim();

  /// If not, a result is recycled as soon as the work that it was computed for has read it.
  static inline bool keepsIntermediates = true;

 private:
  struct Result {
    std::shared_ptr<Array> array;
    std::shared_ptr<Site> site;
    bool isRepeatable = false;
    std::uint64_t lastUse = 0;
  };

  using Entry = std::map<Key, Result>::iterator;

  void makeSpare(Entry entry);
  std::size_t spareBytesOn(const Context& context) const;
  void drop(Entry entry);
  void dropWorkspace(Site& site);

  std::map<Key, Result> results_;
  std::map<Key, int> claims_;
  std::vector<Entry> spares_;  ///< The oldest first.
  std::set<std::shared_ptr<Site>, std::less<>> largeWorkspaces_;
  std::map<const Reserve*, std::function<bool(const Context&)>> reserves_;
  std::uint64_t clock_ = 0;
};

}  // namespace inventor_cuda::dataflow
