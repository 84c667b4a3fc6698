// Replaces the cuda/ folder in a build that has no CUDA toolkit.
#ifndef INVENTOR_CUDA_HAS_CUDA

#include "interop/DeviceChoice.h"
#include "interop/DeviceScope.h"
#include "interop/Error.h"
#include "interop/Kernel.h"
#include "interop/RuntimeCompiler.h"

namespace inventor_cuda {
namespace {

[[noreturn]] void refuse() { throw Error(cudaDevices().problem, ErrorCode::NO_DEVICE); }

}  // namespace

const CudaDevices& cudaDevices() {
  static const CudaDevices none{{}, "this build of InventorCuda was made without CUDA"};
  return none;
}

std::optional<int> cudaDeviceOfGlContext() { return std::nullopt; }

int cudaAttribute(int /*cudaIndex*/, int /*attribute*/) { refuse(); }
int currentCudaDevice() { refuse(); }
void setCurrentCudaDevice(int /*cudaIndex*/) { refuse(); }
std::shared_ptr<Context> openCudaContext(const DeviceProperties& /*device*/, const ContextOptions& /*options*/) {
  refuse();
}
std::shared_ptr<Module> Module::load(int /*cudaIndex*/, const std::string& /*image*/) { refuse(); }
std::string compilerIdentity(const DeviceProperties& /*device*/) { refuse(); }
std::string compileFor(const DeviceProperties& /*device*/, const std::string& /*source*/, const std::string& /*name*/,
                       const std::vector<std::string>& /*options*/) {
  refuse();
}

CUctx_st* DeviceScope::primaryContext(int /*cudaIndex*/) noexcept { return nullptr; }
std::optional<CUctx_st*> DeviceScope::switchTo(CUctx_st* /*context*/) noexcept { return std::nullopt; }

}  // namespace inventor_cuda

#endif
