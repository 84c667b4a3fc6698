#pragma once

#include <inventor_cuda/SoBufferObject.h>

/// A buffer in the memory of its context's device.
class INVENTOR_CUDA_API SoCudaBufferObject : public SoBufferObject {
  SO_NODE_ABSTRACT_HEADER(SoCudaBufferObject);

 public:
  static void initClass();
  SoCudaBufferObject();

  /// The address of the contents in the buffer's context, or null if it is empty or has failed. It stays valid until
  /// the size or the context changes. Write on the context's stream or on CUDA's legacy default one, then call touch().
  void* getLocation();

  /// Discards the contents, and makes room for rows of `width` samples that start at multiples of 512 bytes.
  /// `dimensions` can then vary within that room, until setSize() or clearInstance().
  SoCudaError setPitchedSize(int width, int height);

  /// Uses the application's device memory, with no copy, until clearInstance(), another wrap() or the node's end.
  /// `dimensions` or setSize() say how much is in use, from none to all, and changing that allocates nothing.
  /// Our work is ordered after what `writer` has queued at the time: call touch() after queueing a write.
  SoCudaError wrap(void* memory, std::size_t capacity, std::size_t pitch = 0, const SoCudaStream& writer = {});
  /// As above, but the buffer shares ownership of the memory for as long as it uses it.
  SoCudaError wrap(const std::shared_ptr<void>& memory, std::size_t capacity, std::size_t pitch = 0,
                   const SoCudaStream& writer = {});

 protected:
  ~SoCudaBufferObject() override = default;
};
