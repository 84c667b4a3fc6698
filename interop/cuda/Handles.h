#pragma once

#include <functional>
#include <memory>
#include <type_traits>

#include "interop/Context.h"
#include "interop/DeviceScope.h"
#include "interop/cuda/Check.h"

namespace inventor_cuda {

/// Ignores failure, which is what every call gives once the runtime has shut down.
template <auto destroy>
struct CudaDeleter {
  template <class Handle>
  void operator()(Handle handle) const noexcept {
    failed(destroy(handle));
  }
};

template <class Handle, auto destroy>
using UniqueHandle = std::unique_ptr<std::remove_pointer_t<Handle>, CudaDeleter<destroy>>;

using UniqueStream = UniqueHandle<cudaStream_t, cudaStreamDestroy>;
using UniqueEvent = UniqueHandle<cudaEvent_t, cudaEventDestroy>;
using UniquePool = UniqueHandle<cudaMemPool_t, cudaMemPoolDestroy>;
using UniqueGraphicsResource = UniqueHandle<cudaGraphicsResource_t, cudaGraphicsUnregisterResource>;

class CudaEvent final : public Event {
 public:
  CudaEvent(int device, bool isTimed) : device_(device) {
    const DeviceScope scope(device_);
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, isTimed ? cudaEventDefault : cudaEventDisableTiming), "creating an event");
    event_.reset(event);
  }

  ~CudaEvent() override {
    const DeviceScope scope(device_);
    event_.reset();
  }

  cudaEvent_t handle() const { return event_.get(); }

  void record(Stream stream) override {
    const DeviceScope scope(device_);
    check(cudaEventRecord(event_.get(), stream.handle()), "recording an event");
  }

  void makeWait(Stream stream) override {
    const DeviceScope scope(stream.isHost() ? device_ : stream.device().cudaIndex);
    check(stream.isHost() ? cudaEventSynchronize(event_.get()) : cudaStreamWaitEvent(stream.handle(), event_.get()),
          "waiting for an event");
  }

  bool isDone() override {
    const DeviceScope scope(device_);
    return isReady(cudaEventQuery(event_.get()));
  }

  double millisecondsSince(Event& start) override {
    const DeviceScope scope(device_);
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, static_cast<CudaEvent&>(start).event_.get(), event_.get()), "timing");
    return milliseconds;
  }

  /// Interprets the status of an event or stream query, and throws if it is an error.
  static bool isReady(cudaError_t status) {
    if (status != cudaErrorNotReady) check(status, "a query");
    return status == cudaSuccess;
  }

 private:
  int device_;
  UniqueEvent event_;
};

class CudaRecording final : public Recording {
 public:
  /// Records what `work` queues in the stream, and runs none of it. The device must be current.
  CudaRecording(cudaStream_t stream, const std::function<void()>& work) {
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "recording launches");
    std::exception_ptr failure;
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
    cudaGraph_t graph = nullptr;
    const cudaError_t status = cudaStreamEndCapture(stream, &graph);
    const UniqueHandle<cudaGraph_t, cudaGraphDestroy> owner(graph);
    check(status, "recording launches");
    if (failure) std::rethrow_exception(failure);
    cudaGraphExec_t launches = nullptr;
    check(cudaGraphInstantiate(&launches, graph, 0), "recording launches");
    launches_.reset(launches);
  }

  void replay(Stream stream) override {
    const DeviceScope scope(stream.device().cudaIndex);
    checkLaunchFault();
    check(cudaGraphLaunch(launches_.get(), stream.handle()), "replaying launches");
  }

 private:
  UniqueHandle<cudaGraphExec_t, cudaGraphExecDestroy> launches_;
};

}  // namespace inventor_cuda
