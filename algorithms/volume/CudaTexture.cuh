#pragma once

#include <algorithm>
#include <memory>

#include "algorithms/volume/VolumeTexture.h"
#include "interop/Budget.h"
#include "interop/DeviceScope.h"
#include "interop/Tally.h"
#include "interop/Text.h"
#include "interop/cuda/Handles.h"

namespace inventor_cuda::algorithms {

/// A 3D array that kernels write as a surface and read with interpolation. Texels of 1 or 2 bytes read as 0 to 1, and
/// those of 4 are floats.
class CudaTexture {
 public:
  CudaTexture(Context& context, const Dimensions& size, int texelBytes)
      : context_(context.shared_from_this()), size_(size), texelBytes_(texelBytes) {
    const DeviceScope scope(context.device().cudaIndex);
    allocate();
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array_.get();
    cudaTextureDesc sampling{};
    std::ranges::fill(sampling.addressMode, cudaAddressModeClamp);
    sampling.filterMode = cudaFilterModeLinear;
    sampling.readMode = texelBytes == sizeof(float) ? cudaReadModeElementType : cudaReadModeNormalizedFloat;
    check(cudaCreateSurfaceObject(&surface_.handle, &resource), "making a volume's texture");
    check(cudaCreateTextureObject(&texture_.handle, &resource, &sampling, nullptr), "making a volume's texture");
    tally(&Counters::allocations);
    tally(&Counters::bytesHeld, bytes());
    countHeldBytes(context, bytes());
  }
  CudaTexture(const CudaTexture&) = delete;
  CudaTexture& operator=(const CudaTexture&) = delete;

  ~CudaTexture() {
    const DeviceScope scope(context_->device().cudaIndex);
    // Destroying a texture does not wait for the kernels that read it.
    failed(cudaStreamSynchronize(context_->stream().handle()));
    texture_.reset();
    surface_.reset();
    array_.reset();
    tally(&Counters::bytesHeld, -bytes());
    countHeldBytes(*context_, -bytes());
  }

  bool suits(const Context& context, const Dimensions& size, int texelBytes) const {
    return &context == context_.get() && size == size_ && texelBytes == texelBytes_;
  }

  cudaSurfaceObject_t surface() const { return surface_.handle; }
  cudaTextureObject_t texture() const { return texture_.handle; }

 private:
  template <auto destroy>
  struct Object {
    ~Object() { reset(); }
    void reset() {
      if (handle != 0) failed(destroy(handle));
      handle = 0;
    }

    unsigned long long handle = 0;
  };

  std::int64_t bytes() const { return size_[0] * size_[1] * size_[2] * texelBytes_; }

  void allocate() {
    int limit = 0;
    check(cudaDeviceGetAttribute(&limit, cudaDevAttrMaxTexture3DWidth, context_->device().cudaIndex),
          "asking for the largest texture");
    if (std::ranges::max(size_) > limit) {
      throw Error("a volume of " + toText(size_) + " is too large for a texture: " + context_->device().name +
                  " allows " + std::to_string(limit) + " a side");
    }
    const cudaChannelFormatDesc format = cudaCreateChannelDesc(
        8 * texelBytes_, 0, 0, 0,
        texelBytes_ == sizeof(float) ? cudaChannelFormatKindFloat : cudaChannelFormatKindUnsigned);
    cudaArray_t array = nullptr;
    const auto attempt = [&] {
      return cudaMalloc3DArray(&array, &format, make_cudaExtent(size_[0], size_[1], size_[2]),
                               cudaArraySurfaceLoadStore);
    };
    if (faultStrikes(Fault::ALLOCATE)) throw OutOfMemory(context_->device().name, bytes(), 0);
    AllocationHook::call(*context_, bytes());
    cudaError_t status = attempt();
    if (failed(status)) {
      context_->returnSpareMemory();
      status = attempt();
    }
    if (failed(status) && status == cudaErrorMemoryAllocation) {
      throw OutOfMemory(context_->device().name, bytes(), context_->freeMemory());
    }
    check(status, "making a volume's texture");
    array_.reset(array);
  }

  std::shared_ptr<Context> context_;
  Dimensions size_;
  int texelBytes_;
  UniqueHandle<cudaArray_t, cudaFreeArray> array_;
  Object<cudaDestroySurfaceObject> surface_;
  Object<cudaDestroyTextureObject> texture_;
};

}  // namespace inventor_cuda::algorithms
