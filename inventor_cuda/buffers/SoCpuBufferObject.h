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

  /// Locks its pages, so that copies run at full speed and can overlap other work. In a context that has
  /// `mapHostMemory`, kernels and nodes then use it in place. It has no effect on the application's memory.
  SoSFBool pinned;

  /// Uses the application's memory, with no copy, until clearInstance(), another setBuffer() or the node's end.
  SoCudaError setBuffer(void* memory, std::size_t bytes);
  /// The same, and it keeps the pointer until it no longer uses the memory.
  SoCudaError setBuffer(const std::shared_ptr<void>& memory, std::size_t bytes);

  using SoBufferObject::map;
  using SoBufferObject::unmap;
  /// Waits for the work on the buffer, and gives the address of `start`, or null after a failure.
  void* map(AccessMode mode, std::size_t start = 0, std::size_t size = SO_BUFFER_SIZE_ALL);
  SoCudaError unmap();

 protected:
  ~SoCpuBufferObject() override = default;
};
