#pragma once

#include <Inventor/fields/SoSFBool.h>
#include <Inventor/fields/SoSFFloat.h>
#include <Inventor/fields/SoSFNode.h>
#include <inventor_cuda/SceneFileIo.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaStream.h>

#include <memory>

namespace inventor_cuda {
class OpenContext;
}

/// A stream, a memory pool and library handles on a device's primary CUDA context. It opens when it is first used. Once
/// it has been bound it stays on its device: changes to its fields are refused.
///
/// Any thread may call its methods.
class INVENTOR_CUDA_API SoCudaContext : public inventor_cuda::SceneFileIo<SoNode> {
  SO_NODE_HEADER(SoCudaContext);

 public:
  static void initClass();
  SoCudaContext();
  explicit SoCudaContext(SoCudaDevice* onDevice);

  SoSFNode device;
  SoSFBool mapHostMemory;
  SoSFFloat memoryLimit;

  /// Makes this the thread's current context, and its device the current CUDA device. It waits while another thread has
  /// it bound. Binds nest, and a bound context is not deleted.
  SoCuda::SoCudaError bind();
  /// Undoes this thread's last bind(), which must have been of this context.
  SoCuda::SoCudaError unbind();
  bool isCurrent() const { return getCurrent() == this; }
  /// Whether the other context's buffers can be passed to kernels in this context.
  bool isCompatible(const SoCudaContext* other) const;

  /// The context that this thread bound last, or null.
  static SoCudaContext* getCurrent();
  /// The context of the nodes that name none. The first call must come from the scene's thread.
  static SoCudaContext* getDefault();

  /// The stream that its nodes work on.
  SoCudaStream getStream() const;
  inventor_cuda::DeviceProperties getProperties() const;

  void notify(SoNotList* list) override;
  SbBool affectsState() const override { return FALSE; }

 protected:
  ~SoCudaContext() override;
  void destroy() override;

 private:
  friend class inventor_cuda::OpenContext;
  std::shared_ptr<inventor_cuda::OpenContext> open_;
};
