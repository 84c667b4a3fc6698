#pragma once

#include <functional>
#include <memory>

#include "interop/DeviceScope.h"
#include "interop/Recording.h"
#include "interop/cuda/Handles.h"

namespace inventor_cuda {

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
