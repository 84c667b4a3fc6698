#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "interop/DeviceChoice.h"
#include "interop/DeviceScope.h"
#include "interop/HostContext.h"
#include "interop/Text.h"
#include "interop/cuda/CudaGlSharing.h"
#include "interop/cuda/Handles.h"

namespace inventor_cuda {
namespace {

/// Freed memory up to this much stays in the pool. The rest goes back to the driver, for other programs.
constexpr std::uint64_t pooledBytes = std::uint64_t{256} << 20;

UniqueStream openStream(unsigned flags) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, flags), "creating a stream");
  return UniqueStream(stream);
}

/// Null on a device without pools, such as some virtual GPUs.
UniquePool makePool(int device) {
  if (cudaAttribute(device, cudaDevAttrMemoryPoolsSupported) == 0) return nullptr;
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

thread_local const Context* recorded = nullptr;

class CudaContext final : public Context {
 public:
  /// The device must be current. The stream is ordered against CUDA's legacy default stream, where the application's
  /// launches go unless it names another.
  CudaContext(const DeviceProperties& device, const ContextOptions& options)
      : Context(device, options),
        stream_(openStream(cudaStreamDefault)),
        pool_(makePool(device.cudaIndex)),
        sharing_(*this) {}

  ~CudaContext() override {
    const DeviceScope scope(device().cudaIndex);
    pool_.reset();
    recordingStream_.reset();
    stream_.reset();
  }

  Stream stream() override { return {*this, recorded == this ? recordingStream_.get() : stream_.get()}; }

  /// Records in a separate stream, because other threads go on using the context's stream.
  std::unique_ptr<Recording> record(const std::function<void()>& work) override {
    const DeviceScope scope(device().cudaIndex);
    if (!recordingStream_) recordingStream_ = openStream(cudaStreamNonBlocking);
    recorded = this;
    const std::unique_ptr<Context, void (*)(Context*)> ending(this, [](Context* /*context*/) { recorded = nullptr; });
    return std::make_unique<CudaRecording>(recordingStream_.get(), work);
  }

  std::shared_ptr<CUstream_st> makeStream() override {
    const DeviceScope scope(device().cudaIndex);
    return {openStream(cudaStreamNonBlocking).release(), [index = device().cudaIndex](cudaStream_t stream) {
              const DeviceScope closing(index);
              failed(cudaStreamSynchronize(stream));
              failed(cudaStreamDestroy(stream));
            }};
  }

  std::unique_ptr<Event> makeEvent(bool isTimed) override {
    return std::make_unique<CudaEvent>(device().cudaIndex, isTimed);
  }

  GlSharing* glSharing() override { return options().shareWithGl ? &sharing_ : nullptr; }

  std::size_t freeMemory() override {
    const DeviceScope scope(device().cudaIndex);
    std::size_t freeBytes = 0;
    std::size_t totalBytes = 0;
    check(cudaMemGetInfo(&freeBytes, &totalBytes), "querying the device");
    return freeBytes;
  }

  void returnSpareMemory() override {
    synchronize(stream_.get());
    if (pool_) failed(cudaMemPoolTrimTo(pool_.get(), 0));
  }

  void waitForDevice() noexcept override {
    const DeviceScope scope(device().cudaIndex);
    failed(cudaDeviceSynchronize());
  }

  bool isLost() noexcept override {
    const DeviceScope scope(device().cudaIndex);
    const cudaError_t status = cudaStreamQuery(stream_.get());
    return failed(status) && codeOf(status) == ErrorCode::LAUNCH_FAILED;
  }

  bool canAddress(const void* memory) override {
    const DeviceScope scope(device().cudaIndex);
    cudaPointerAttributes found{};
    return !failed(cudaPointerGetAttributes(&found, memory)) && found.devicePointer == memory &&
           (found.type != cudaMemoryTypeDevice || found.device == device().cudaIndex);
  }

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

  void copy(cudaStream_t stream, void* destination, std::size_t destinationPitch, const void* source,
            std::size_t sourcePitch, Rows rows) override {
    const DeviceScope scope(device().cudaIndex);
    if (rows.count > 1 && std::max(destinationPitch, sourcePitch) <= device().maxPitch) {
      return check(cudaMemcpy2DAsync(destination, destinationPitch, source, sourcePitch, rows.bytes, rows.count,
                                     cudaMemcpyDefault, stream),
                   "a copy");
    }
    for (std::size_t row = 0; row < rows.count; ++row) {
      check(cudaMemcpyAsync(static_cast<std::byte*>(destination) + row * destinationPitch,
                            static_cast<const std::byte*>(source) + row * sourcePitch, rows.bytes, cudaMemcpyDefault,
                            stream),
            "a copy");
    }
  }

  void zero(cudaStream_t stream, void* memory, std::size_t bytes) override {
    const DeviceScope scope(device().cudaIndex);
    if (bytes > 0) check(cudaMemsetAsync(memory, 0, bytes, stream), "clearing memory");
  }

  void synchronize(cudaStream_t stream) override {
    const DeviceScope scope(device().cudaIndex);
    check(cudaStreamSynchronize(stream), "waiting for the device");
  }

  bool isDone(cudaStream_t stream) override {
    const DeviceScope scope(device().cudaIndex);
    return CudaEvent::isReady(cudaStreamQuery(stream));
  }

 private:
  void* allocatePinned(std::size_t bytes) const {
    // The driver would pin pages until the system has none left.
    if (const std::size_t left = hostContext()->freeMemory(); bytes > left) throw OutOfMemory("the CPU", bytes, left);
    void* memory = nullptr;
    check(cudaHostAlloc(&memory, bytes, cudaHostAllocPortable | (options().mapHostMemory ? cudaHostAllocMapped : 0)),
          fmt::format("pinning {} of host memory", bytesToText(bytes)).c_str());
    return memory;
  }

  void* allocateOnDevice(std::size_t bytes) {
    // A pool would first take all the device's memory, and only then fail.
    if (bytes > device().totalMemory) throwOutOfMemory(bytes);
    void* memory = nullptr;
    const cudaError_t status =
        pool_ ? cudaMallocFromPoolAsync(&memory, bytes, pool_.get(), stream_.get()) : cudaMalloc(&memory, bytes);
    if (failed(status) && status == cudaErrorMemoryAllocation) throwOutOfMemory(bytes);
    check(status, "an allocation");
    return memory;
  }

  [[noreturn]] void throwOutOfMemory(std::size_t bytes) {
    returnSpareMemory();
    throw OutOfMemory(device().name, bytes, freeMemory());
  }

  UniqueStream stream_;
  UniqueStream recordingStream_;
  UniquePool pool_;
  CudaGlSharing sharing_;
};

}  // namespace

std::shared_ptr<Context> openCudaContext(const DeviceProperties& device, const ContextOptions& options) {
  // Without this check, a device that cannot be opened (in exclusive use, say) would silently leave another current.
  check(cudaInitDevice(device.cudaIndex, 0, 0), fmt::format("opening {}", device.name).c_str());
  if (options.mapHostMemory && !device.canMapHostMemory) {
    throw Error(fmt::format("{} cannot map host memory", device.name));
  }
  const DeviceScope scope(device.cudaIndex);
  return std::make_shared<CudaContext>(device, options);
}

}  // namespace inventor_cuda
