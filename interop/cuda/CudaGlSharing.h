#pragma once

#include "interop/Context.h"
#include "interop/GlSharing.h"

namespace inventor_cuda {

/// CUDA's graphics interop, in the order of a context's stream.
class CudaGlSharing final : public GlSharing {
 public:
  explicit CudaGlSharing(Context& context) : context_(&context) {}

  std::unique_ptr<GlRegistration> share(GlObjectKind kind, unsigned name) override;
  void map(std::span<GlRegistration* const> objects) override;
  void unmap(std::span<GlRegistration* const> objects) override;

 private:
  Context* context_;
};

}  // namespace inventor_cuda
