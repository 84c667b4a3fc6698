#pragma once

#include <inventor_cuda/SoBufferObject.h>

/// A buffer in the memory of its context's device.
class INVENTOR_CUDA_API SoCudaBufferObject : public SoBufferObject {
  SO_NODE_HEADER(SoCudaBufferObject);

 public:
  static void initClass();
  SoCudaBufferObject();

  /// The address of the contents in the buffer's context, or null if it is empty or has failed. It stays
  /// valid until the size or the context changes. Write in the order of getStream(), then call touch().
  void* getLocation() { return writableContents(); }

 protected:
  ~SoCudaBufferObject() override = default;
};
