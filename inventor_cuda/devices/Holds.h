#pragma once

#include <Inventor/misc/SoBase.h>

#include <mutex>
#include <utility>

#include "inventor_cuda/core/SceneThread.h"

namespace inventor_cuda {

/// Counts the binds, maps and locks of a node, and puts its deletion off until they have ended. Unlike Coin's
/// references, any thread may add and drop them.
class Holds {
 public:
  void add() {
    const std::scoped_lock lock(mutex_);
    ++count_;
  }

  /// This may delete the node.
  void drop() {
    std::unique_lock lock(mutex_);
    const SoBase* const orphan = --count_ == 0 ? std::exchange(orphan_, nullptr) : nullptr;
    lock.unlock();
    if (orphan) runOnSceneThread([orphan] { orphan->unref(); });
  }

  int count() const {
    const std::scoped_lock lock(mutex_);
    return count_;
  }

  /// For the node's destroy(): returns whether the node is held. If so, it is destroyed when the last hold is dropped.
  bool keep(const SoBase& node) {
    const std::scoped_lock lock(mutex_);
    if (count_ == 0) return false;
    node.ref();
    orphan_ = &node;
    return true;
  }

 private:
  mutable std::mutex mutex_;
  int count_ = 0;
  const SoBase* orphan_ = nullptr;
};

}  // namespace inventor_cuda
