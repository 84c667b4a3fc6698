#pragma once

#include <cstddef>
#include <memory>

#include "interop/Buffer.h"
#include "interop/GlSharing.h"

namespace inventor_cuda {

/// An OpenGL object that kernels write during a hand-over. Its GL context must be current in every call,
/// and when it is destroyed.
class SharedObject {
 public:
  SharedObject(const SharedObject&) = delete;
  SharedObject& operator=(const SharedObject&) = delete;
  virtual ~SharedObject();

  unsigned name() const { return name_; }

  /// In place of a hand-over, for contents that lie in the host's memory.
  void fillFrom(const void* host);

 protected:
  explicit SharedObject(GlObjectKind kind);

  /// A registration must not outlive the storage that it was made for.
  void unregister() noexcept;

  virtual std::size_t usedBytes() const = 0;
  virtual std::size_t heldBytes() const { return usedBytes(); }
  virtual void upload(const void* host) = 0;
  /// Only an object that kernels also read has this.
  virtual void download(void* /*host*/) {}

  /// Called once OpenGL has the new contents, by either route.
  virtual void written() {}

 private:
  friend class GlBridge;

  GlObjectKind kind_;
  unsigned name_ = 0;
  std::unique_ptr<GlRegistration> registration_;
  int registeredDevice_ = -1;
  std::shared_ptr<Context> mappedAhead_;
  Buffer staging_;
  Buffer pinned_{MemoryKind::PINNED};
};

}  // namespace inventor_cuda
