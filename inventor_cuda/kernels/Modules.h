#pragma once

#include <inventor_cuda/SoCudaApi.h>

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "interop/Kernel.h"

namespace inventor_cuda {

/// A module's code, which is loaded on each device when that device first needs it.
class BinaryModule {
 public:
  explicit BinaryModule(std::string image) : image_(std::move(image)) {}
  std::shared_ptr<Module> on(int cudaIndex);

  std::vector<std::string> kernelNames;

 private:
  std::string image_;
  std::mutex mutex_;
  std::map<int, std::shared_ptr<Module>> loaded_;
};

/// A function of a module, in the forms that it had when it was looked up.
class Function {
 public:
  /// If there is no such module or function, throws an Error that lists the existing ones.
  Function(const std::string& moduleName, const std::string& functionName);

  const std::string& name() const { return name_; }
  Kernel& on(const DeviceProperties& device);

 private:
  std::string name_;
  std::shared_ptr<BinaryModule> module_;
  std::string linkerName_;
  std::map<int, std::shared_ptr<Kernel>> kernels_;  ///< By CUDA index, and -1 for the CPU.
};

void addHostKernel(const std::string& moduleName, const std::string& functionName, std::shared_ptr<Kernel> kernel);
void forgetModules();

}  // namespace inventor_cuda
