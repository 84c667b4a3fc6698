#pragma once

#include <Inventor/fields/SoSFBool.h>
#include <Inventor/fields/SoSFNode.h>
#include <inventor_cuda/SceneFileIo.h>

#include <memory>

namespace inventor_cuda {
class OpenContext;
}

/// A stream and a memory pool on a device's primary CUDA context. It opens when a node first uses it.
class INVENTOR_CUDA_API SoCudaContext : public inventor_cuda::SceneFileIo<SoNode> {
  SO_NODE_HEADER(SoCudaContext);

 public:
  static void initClass();
  SoCudaContext();

  /// An SoCudaDevice. If empty, the default device is used.
  SoSFNode device;

  /// Maps the context's pinned host memory into the device's address space, or fails if the device cannot.
  SoSFBool mapHostMemory;

  SbBool affectsState() const override { return FALSE; }

 protected:
  ~SoCudaContext() override;

 private:
  friend class inventor_cuda::OpenContext;

  std::unique_ptr<inventor_cuda::OpenContext> open_;
};
