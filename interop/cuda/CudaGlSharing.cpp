#include "interop/cuda/CudaGlSharing.h"

#include <GL/glew.h>

#include <cuda_gl_interop.h>

#include <optional>
#include <vector>

#include "interop/DeviceScope.h"
#include "interop/Faults.h"
#include "interop/Tally.h"
#include "interop/cuda/Handles.h"

namespace inventor_cuda {
namespace {

class Registration final : public GlRegistration {
 public:
  Registration(int device, GlObjectKind kind, unsigned name) : device_(device), kind_(kind) {
    const DeviceScope scope(device_);
    cudaGraphicsResource_t resource = nullptr;
    const unsigned flags =
        kind == GlObjectKind::BUFFER ? cudaGraphicsRegisterFlagsWriteDiscard : cudaGraphicsRegisterFlagsNone;
    check(kind != GlObjectKind::TEXTURE_2D
              ? cudaGraphicsGLRegisterBuffer(&resource, name, flags)
              : cudaGraphicsGLRegisterImage(&resource, name, GL_TEXTURE_2D, cudaGraphicsRegisterFlagsSurfaceLoadStore),
          "registering an OpenGL object");
    resource_.reset(resource);
    tally(&Counters::registrations);
  }

  ~Registration() override {
    const DeviceScope scope(device_);
    dropSurface();
    resource_.reset();
    tally(&Counters::registrations, -1);
  }

  cudaGraphicsResource_t resource() const { return resource_.get(); }

  void markLastUse(Stream stream) {
    if (surface_ == 0) return;
    if (!lastUse_) lastUse_.emplace(device_, false);
    lastUse_->record(stream);
  }

  Destination destination() override {
    const DeviceScope scope(device_);
    return kind_ == GlObjectKind::TEXTURE_2D ? mappedSurface() : mappedMemory();
  }

 private:
  Destination mappedMemory() const {
    Destination mapped;
    std::size_t bytes = 0;
    check(cudaGraphicsResourceGetMappedPointer(&mapped.memory, &bytes, resource()), "mapping an OpenGL buffer");
    return mapped;
  }

  Destination mappedSurface() {
    // The driver may move a texture between two mappings, so the last surface cannot be used again.
    dropSurface();
    cudaResourceDesc description{};
    description.resType = cudaResourceTypeArray;
    check(cudaGraphicsSubResourceGetMappedArray(&description.res.array.array, resource(), 0, 0),
          "mapping an OpenGL texture");
    check(cudaCreateSurfaceObject(&surface_, &description), "mapping an OpenGL texture");
    return {.surface = surface_};
  }

  void dropSurface() noexcept {
    // Destroying a surface does not wait for the kernels that write it.
    if (lastUse_) failed(cudaEventSynchronize(lastUse_->handle()));
    if (surface_ != 0) failed(cudaDestroySurfaceObject(surface_));
    surface_ = 0;
  }

  int device_;
  GlObjectKind kind_;
  UniqueGraphicsResource resource_;
  cudaSurfaceObject_t surface_ = 0;
  std::optional<CudaEvent> lastUse_;
};

std::vector<cudaGraphicsResource_t> resourcesOf(std::span<GlRegistration* const> objects) {
  std::vector<cudaGraphicsResource_t> resources;
  resources.reserve(objects.size());
  for (GlRegistration* object : objects) resources.push_back(static_cast<Registration*>(object)->resource());
  return resources;
}

}  // namespace

std::unique_ptr<GlRegistration> CudaGlSharing::share(GlObjectKind kind, unsigned name) {
  // An injected fault makes the call really fail, so that tests see the state that this leaves in the runtime.
  const unsigned noObject = 0;
  return std::make_unique<Registration>(context_->device().cudaIndex, kind,
                                        faultStrikes(Fault::REGISTER) ? noObject : name);
}

void CudaGlSharing::map(std::span<GlRegistration* const> objects) {
  const DeviceScope scope(context_->device().cudaIndex);
  std::vector<cudaGraphicsResource_t> resources = resourcesOf(objects);
  const int count = faultStrikes(Fault::MAP) ? 0 : static_cast<int>(resources.size());
  check(cudaGraphicsMapResources(count, resources.data(), context_->stream().handle()), "mapping OpenGL objects");
}

void CudaGlSharing::unmap(std::span<GlRegistration* const> objects) {
  const DeviceScope scope(context_->device().cudaIndex);
  std::vector<cudaGraphicsResource_t> resources = resourcesOf(objects);
  // OpenGL must not be left waiting for a kernel that then faults. It needs the result anyway, so this costs little.
  context_->stream().synchronize();
  check(cudaGraphicsUnmapResources(static_cast<int>(resources.size()), resources.data(), context_->stream().handle()),
        "unmapping OpenGL objects");
  for (GlRegistration* object : objects) static_cast<Registration*>(object)->markLastUse(context_->stream());
}

}  // namespace inventor_cuda
