#pragma once

#include <functional>
#include <memory>

#include "interop/Context.h"

/// A stand-in for a GPU, so that transfers and their order are tested where there is none. The host faults if it
/// touches the device's memory, and queued work runs as late as CUDA would allow: only when something waits for it. It
/// is for one thread, and runs none of the library's kernels.
namespace test {

std::shared_ptr<inventor_cuda::Context> openDiscreteDevice(const inventor_cuda::ContextOptions& options = {});

/// Queues what stands for a kernel, which may touch the device's memory.
void queueKernel(CUstream_st* stream, std::function<void()> kernel);

}  // namespace test
