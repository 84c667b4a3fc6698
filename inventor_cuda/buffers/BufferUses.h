#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "inventor_cuda/buffers/BufferContents.h"

namespace inventor_cuda {

/// The buffers of one call, up to date, checked and kept from other threads until the call's end.
/// What the call did to them is announced only then, since a notification runs the application's code.
class BufferUses {
 public:
  enum Purpose {
    QUERY,
    WORK,     ///< Also enforces the rules of locks and contexts.
    RELEASE,  ///< Leaves the fields alone, so that no mistake in them can stop it.
  };

  BufferUses(std::vector<std::shared_ptr<BufferContents>> buffers, Purpose purpose);
  BufferUses(const BufferUses&) = delete;
  BufferUses& operator=(const BufferUses&) = delete;
  ~BufferUses();

  void wrote(BufferContents& buffer);
  /// Notes that the node's array has changed, although the buffer's own contents have not.
  void changed(BufferContents& buffer);
  /// Drops one of the buffer's holds at the call's end.
  void letGo(BufferContents& buffer);

 private:
  void enforceRules() const;

  std::vector<std::shared_ptr<BufferContents>> buffers_;
  std::vector<std::unique_lock<ThreadLock>> locks_;
  std::vector<std::shared_ptr<BufferContents>> changed_;
  std::vector<BufferContents*> released_;
};

/// The bodies of SoBufferObject::lockBuffer() and unlockBuffer(). These functions throw.
void lockContents(const std::shared_ptr<BufferContents>& buffer);
void unlockContents(const std::shared_ptr<BufferContents>& buffer, Access access);

}  // namespace inventor_cuda
