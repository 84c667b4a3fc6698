#pragma once

#include "interop/gl/SharedObject.h"

namespace inventor_cuda {

/// Vertex data or indices.
class SharedBuffer final : public SharedObject {
 public:
  SharedBuffer() : SharedObject(GlObjectKind::BUFFER) {}

  /// Returns whether the contents stay, as they do for the same size. Allocates only if the storage no longer fits.
  /// It is made for at least `room` bytes.
  bool resize(std::size_t bytes, std::size_t room = 0);

 private:
  std::size_t usedBytes() const override { return size_; }
  std::size_t heldBytes() const override { return capacity_; }
  void upload(const void* host) override;

  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace inventor_cuda
