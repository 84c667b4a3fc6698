#pragma once

#include "interop/DeviceScope.h"
#include "interop/Event.h"
#include "interop/cuda/Handles.h"

namespace inventor_cuda {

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

  void holdUp(Stream stream) override {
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

  /// For the result of a query.
  static bool isReady(cudaError_t status) {
    if (status != cudaErrorNotReady) check(status, "a query");
    return status == cudaSuccess;
  }

 private:
  int device_;
  UniqueEvent event_;
};

}  // namespace inventor_cuda
