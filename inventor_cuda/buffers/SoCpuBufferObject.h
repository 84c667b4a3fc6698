#pragma once

#include <Inventor/fields/SoSFBool.h>
#include <inventor_cuda/SoBufferObject.h>

/// A buffer in host memory. As an input it is copied to its context's device whenever it has changed.
class INVENTOR_CUDA_API SoCpuBufferObject : public SoBufferObject {
  SO_NODE_ABSTRACT_HEADER(SoCpuBufferObject);

 public:
  static void initClass();
  SoCpuBufferObject();
  SoCpuBufferObject(void* memory, std::size_t bytes);

  /// Locks the buffer's pages, so that copies run at full speed and can overlap other work. In a context that has
  /// `mapHostMemory`, kernels and nodes then use the memory in place. Memory given to setBuffer() is not affected.
  SoSFBool pinned;

  /// Uses the application's memory, with no copy, until clearInstance(), another setBuffer() or the node's end.
  SoCudaError setBuffer(void* memory, std::size_t bytes);
  /// As above, but the buffer shares ownership of the memory for as long as it uses it.
  SoCudaError setBuffer(const std::shared_ptr<void>& memory, std::size_t bytes);

  using SoBufferObject::map;
  using SoBufferObject::unmap;
  /// Waits for the work on the buffer, and gives the address of `start`, or null after a failure.
  void* map(AccessMode mode, std::size_t start = 0, std::size_t size = SO_BUFFER_SIZE_ALL);
  SoCudaError unmap();

 protected:
  ~SoCpuBufferObject() override = default;
};
