#include <fmt/format.h>

#include <cstdint>
#include <mutex>

#include "interop/DeviceScope.h"
#include "interop/Kernel.h"
#include "interop/cuda/Check.h"
#include "interop/cuda/Driver.h"

namespace inventor_cuda {
namespace {

/// The driver and the runtime number their errors alike.
void check(CUresult status, const char* action) { inventor_cuda::check(static_cast<cudaError_t>(status), action); }

class CudaKernel final : public Kernel {
 public:
  /// The device must be current.
  CudaKernel(std::shared_ptr<Module> module, CUfunction function)
      : module_(std::move(module)),
        function_(function),
        mostThreads_(attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)),
        ownSharedBytes_(attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)),
        freeSharedBytes_(attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)) {
    // The driver has no query for the number of parameters, so ask for each until it refuses.
    for (std::size_t offset = 0, bytes = 0;
         LATE(libcuda, cuFuncGetParamInfo)(function_, parameterBytes_.size(), &offset, &bytes) == CUDA_SUCCESS;) {
      parameterBytes_.push_back(bytes);
    }
  }

  void launch(Stream stream, const LaunchShape& shape, void** arguments) override {
    const DeviceScope scope(stream.device().cudaIndex);
    const auto [width, height, depth] = shape.block;
    if (width * height * depth > mostThreads_) {
      throw Error(
          fmt::format("a block has {} threads, and this kernel allows {}", width * height * depth, mostThreads_));
    }
    if (shape.sharedBytes > freeSharedBytes_) allowSharedMemory(stream.device(), shape.sharedBytes);
    checkLaunchFault();
    check(LATE(libcuda, cuLaunchKernel)(function_, shape.grid[0], shape.grid[1], shape.grid[2], width, height, depth,
                                        static_cast<unsigned>(shape.sharedBytes), stream.handle(), arguments, nullptr),
          "the launch");
  }

 private:
  int attribute(CUfunction_attribute which) const {
    int value = 0;
    check(LATE(libcuda, cuFuncGetAttribute)(&value, which, function_), "querying the kernel");
    return value;
  }

  /// More than 48 KiB has to be asked for.
  void allowSharedMemory(const DeviceProperties& device, std::size_t bytes) {
    const std::size_t most = device.sharedMemoryPerBlock - ownSharedBytes_;
    if (bytes > most)
      throw Error(fmt::format("{} bytes of shared memory are asked for, and this kernel has {} left", bytes, most));
    std::call_once(askedForMore_, [&] {
      check(LATE(libcuda, cuFuncSetAttribute)(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                              static_cast<int>(most)),
            "asking for shared memory");
    });
  }

  std::shared_ptr<Module> module_;
  CUfunction function_;
  int mostThreads_;
  std::size_t ownSharedBytes_;
  std::size_t freeSharedBytes_;
  std::once_flag askedForMore_;
};

class CudaModule final : public Module, public std::enable_shared_from_this<CudaModule> {
 public:
  CudaModule(int device, const std::string& image) : device_(device) {
    const DeviceScope scope(device_);
    std::array<char, 4096> log{};
    std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes numbers in place of pointers.
    std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
    const CUresult status =
        LATE(libcuda, cuModuleLoadDataEx)(&module_, image.c_str(), options.size(), options.data(), values.data());
    try {
      check(status, "loading it");
    } catch (const Error& error) {
      const bool isTheImagesFault =
          error.code() != ErrorCode::OUT_OF_MEMORY && error.code() != ErrorCode::LAUNCH_FAILED;
      throw Error(fmt::format("{}{}{}", error.what(), log[0] != 0 ? "\n" : "", log.data()),
                  isTheImagesFault ? ErrorCode::MODULE_LOAD : error.code());
    }
  }

  ~CudaModule() override {
    const DeviceScope scope(device_);
    // Its kernels may still be running, on any stream.
    failed(cudaDeviceSynchronize());
    LATE(libcuda, cuModuleUnload)(module_);
  }

  std::vector<std::string> kernelNames() override {
    const DeviceScope scope(device_);
    unsigned count = 0;
    check(LATE(libcuda, cuModuleGetFunctionCount)(&count, module_), "listing the kernels");
    std::vector<CUfunction> functions(count);
    if (count > 0)
      check(LATE(libcuda, cuModuleEnumerateFunctions)(functions.data(), count, module_), "listing the kernels");
    std::vector<std::string> names;
    for (CUfunction function : functions) {
      const char* name = nullptr;
      check(LATE(libcuda, cuFuncGetName)(&name, function), "listing the kernels");
      names.emplace_back(name);
    }
    return names;
  }

  std::shared_ptr<Kernel> kernel(const std::string& name) override {
    const DeviceScope scope(device_);
    CUfunction function = nullptr;
    check(LATE(libcuda, cuModuleGetFunction)(&function, module_, name.c_str()), "loading the kernel");
    return std::make_shared<CudaKernel>(shared_from_this(), function);
  }

 private:
  int device_;
  CUmodule module_ = nullptr;
};

}  // namespace

std::shared_ptr<Module> Module::load(int cudaIndex, const std::string& image) {
  return std::make_shared<CudaModule>(cudaIndex, image);
}

}  // namespace inventor_cuda
