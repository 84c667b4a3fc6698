#include <cstdint>

#include "interop/CudaDevices.h"
#include "interop/DeviceScope.h"
#include "interop/cuda/CudaGlSharing.h"
#include "interop/cuda/Handles.h"

namespace inventor_cuda {
namespace {

/// Freed memory up to this much stays in the pool. The rest goes back to the driver, for other programs.
constexpr std::uint64_t pooledBytes = std::uint64_t{256} << 20;

bool supports(int device, cudaDeviceAttr feature) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, feature, device), "querying the device");
  return value != 0;
}

UniqueStream makeStream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "opening the device");
  return UniqueStream(stream);
}

/// Null on a device without pools, such as some virtual GPUs.
UniquePool makePool(int device) {
  if (!supports(device, cudaDevAttrMemoryPoolsSupported)) return nullptr;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, device};
  cudaMemPool_t handle = nullptr;
  check(cudaMemPoolCreate(&handle, &properties), "creating a memory pool");
  UniquePool pool(handle);
  std::uint64_t threshold = pooledBytes;
  check(cudaMemPoolSetAttribute(handle, cudaMemPoolAttrReleaseThreshold, &threshold), "creating a memory pool");
  return pool;
}

class CudaContext final : public Context {
 public:
  /// The device must be current.
  CudaContext(const DeviceProperties& device, const ContextOptions& options)
      : Context(device), options_(options), stream_(makeStream()), pool_(makePool(device.cudaIndex)), sharing_(*this) {}

  Stream stream() override { return {*this, stream_.get()}; }
  GlSharing* glSharing() override { return options_.shareWithGl ? &sharing_ : nullptr; }

  void* allocate(std::size_t bytes, MemoryKind kind) override {
    const DeviceScope scope(device().cudaIndex);
    return kind == MemoryKind::PINNED ? allocatePinned(bytes) : allocateOnDevice(bytes);
  }

  void release(void* memory, std::size_t /*bytes*/, MemoryKind kind) noexcept override {
    const DeviceScope scope(device().cudaIndex);
    if (kind == MemoryKind::PINNED) {
      failed(cudaFreeHost(memory));
    } else {
      failed(pool_ ? cudaFreeAsync(memory, stream_.get()) : cudaFree(memory));
    }
  }

  void copy(cudaStream_t stream, void* destination, const void* source, std::size_t bytes) override {
    const DeviceScope scope(device().cudaIndex);
    check(cudaMemcpyAsync(destination, source, bytes, cudaMemcpyDefault, stream), "a copy");
  }

  void synchronize(cudaStream_t stream) override { check(cudaStreamSynchronize(stream), "work on the device"); }

 private:
  void* allocatePinned(std::size_t bytes) const {
    void* memory = nullptr;
    check(cudaHostAlloc(&memory, bytes, options_.mapHostMemory ? cudaHostAllocMapped : cudaHostAllocDefault),
          concat("pinning ", bytesToText(bytes), " of host memory").c_str());
    return memory;
  }

  void* allocateOnDevice(std::size_t bytes) {
    // A pool would first take all that there is, and only then find that it is not enough.
    if (bytes > device().totalMemory) throwOutOfMemory(bytes);
    void* memory = nullptr;
    const cudaError_t status =
        pool_ ? cudaMallocFromPoolAsync(&memory, bytes, pool_.get(), stream_.get()) : cudaMalloc(&memory, bytes);
    if (failed(status) && status == cudaErrorMemoryAllocation) throwOutOfMemory(bytes);
    check(status, "an allocation");
    return memory;
  }

  [[noreturn]] void throwOutOfMemory(std::size_t bytes) {
    synchronize(stream_.get());
    if (pool_) failed(cudaMemPoolTrimTo(pool_.get(), 0));
    std::size_t freeBytes = 0;
    std::size_t totalBytes = 0;
    failed(cudaMemGetInfo(&freeBytes, &totalBytes));
    throw OutOfMemory(device().name, bytes, freeBytes);
  }

  ContextOptions options_;
  UniqueStream stream_;
  UniquePool pool_;
  CudaGlSharing sharing_;
};

}  // namespace

std::shared_ptr<Context> openCudaContext(const DeviceProperties& device, const ContextOptions& options) {
  // Without this a device that refuses, being in exclusive use say, would silently leave another one current.
  check(cudaInitDevice(device.cudaIndex, 0, 0), concat("opening ", device.name).c_str());
  if (options.mapHostMemory && !supports(device.cudaIndex, cudaDevAttrCanMapHostMemory)) {
    throw Error(concat(device.name, " cannot map host memory"));
  }
  const DeviceScope scope(device.cudaIndex);
  return std::make_shared<CudaContext>(device, options);
}

}  // namespace inventor_cuda
