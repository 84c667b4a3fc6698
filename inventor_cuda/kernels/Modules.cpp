#include "inventor_cuda/kernels/Modules.h"

#include <cxxabi.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <set>

#include "inventor_cuda/core/ApiCall.h"
#include "inventor_cuda/devices/DeviceFields.h"
#include "inventor_cuda/formats/io/FileInput.h"

namespace inventor_cuda {
namespace {

struct NamedModule {
  std::shared_ptr<BinaryModule> binary;
  std::map<std::string, std::shared_ptr<Kernel>> hostKernels;
};

constinit std::mutex modulesMutex;

std::map<std::string, NamedModule>& modules() {
  // Never destroyed: the driver may have shut down by then.
  static auto* const all = new std::map<std::string, NamedModule>;
  return *all;
}

/// "scale" for `void scale(float*, int)`, and "fill<int>" for a template's instance.
std::string plainName(const std::string& linkerName) {
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(linkerName.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!linkerName.starts_with("_Z") || !demangled) return linkerName;
  std::string name = demangled.get();
  for (const std::string_view prefix : {"void ", "(anonymous namespace)::"}) {
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
  }
  return name.substr(0, name.find('('));
}

std::string listOf(const std::set<std::string>& names) {
  return names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "));
}

[[noreturn]] void refuse(const std::string& cause) { throw Error(cause, ErrorCode::MODULE_FUNCTION); }

/// Returns an empty string if no kernel matches.
std::string findLinkerName(const BinaryModule& module, const std::string& wanted) {
  std::set<std::string> matches;
  for (const std::string& name : module.kernelNames) {
    if (name == wanted) return name;
    if (plainName(name) == wanted) matches.insert(name);
  }
  if (matches.size() > 1) refuse(fmt::format("\"{}\" is overloaded; name one of {}", wanted, listOf(matches)));
  return matches.empty() ? "" : *matches.begin();
}

void load(std::string image, const std::string& moduleName) {
  checkModuleImage(image);
  const DeviceProperties device = currentContext()->device();
  if (!device.isCuda()) {
    throw Error(
        "it needs a CUDA device, and the current context is on the CPU; SoCudaApi::addHostFunction() serves that",
        ErrorCode::NO_DEVICE);
  }
  auto binary = std::make_shared<BinaryModule>(std::move(image));
  binary->kernelNames = binary->on(device.cudaIndex)->kernelNames();
  const std::scoped_lock lock(modulesMutex);
  modules()[moduleName].binary.swap(binary);
}

template <class Action>
void naming(const std::string& module, const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    throw Error(fmt::format("cannot load \"{}\": {}", module, error.what()),
                error.code() == ErrorCode::INVALID_VALUE ? ErrorCode::MODULE_LOAD : error.code());
  }
}

}  // namespace

std::shared_ptr<Module> BinaryModule::on(int cudaIndex) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Module>& module = loaded_[cudaIndex];
  if (!module) module = Module::load(cudaIndex, image_);
  return module;
}

Function::Function(const std::string& moduleName, const std::string& functionName) : name_(functionName) {
  const std::scoped_lock lock(modulesMutex);
  std::set<std::string> known;
  const auto found = modules().find(moduleName);
  if (found == modules().end()) {
    for (const auto& [name, module] : modules()) known.insert(name);
    refuse(fmt::format("no module is named \"{}\"; the modules are: {}", moduleName, listOf(known)));
  }
  const auto& [binary, hostKernels] = found->second;
  module_ = binary;
  if (binary) linkerName_ = findLinkerName(*binary, functionName);
  if (const auto host = hostKernels.find(functionName); host != hostKernels.end()) kernels_[-1] = host->second;
  if (!linkerName_.empty() || !kernels_.empty()) return;

  for (const auto& [name, kernel] : hostKernels) known.insert(name);
  for (const std::string& name : binary ? binary->kernelNames : std::vector<std::string>())
    known.insert(plainName(name));
  refuse(fmt::format(R"(the module "{}" has no function "{}"; its functions are: {})", moduleName, functionName,
                     listOf(known)));
}

Kernel& Function::on(const DeviceProperties& device) {
  std::shared_ptr<Kernel>& kernel = kernels_[device.cudaIndex];
  if (kernel) return *kernel;
  if (!device.isCuda())
    refuse("it has no body for the CPU, which the context is on; SoCudaApi::addHostFunction() gives it one");
  if (linkerName_.empty()) refuse("it has a body only for the CPU, and the context is on " + device.name);
  kernel = module_->on(device.cudaIndex)->kernel(linkerName_);
  return *kernel;
}

void addHostKernel(const std::string& moduleName, const std::string& functionName, std::shared_ptr<Kernel> kernel) {
  const std::scoped_lock lock(modulesMutex);
  modules()[moduleName].hostKernels[functionName] = std::move(kernel);
}

void forgetModules() {
  const std::scoped_lock lock(modulesMutex);
  modules().clear();
}

}  // namespace inventor_cuda

using namespace inventor_cuda;

SoCuda::SoCudaError SoCuda::loadBinaryModule(const SbString& filename, const SbString& moduleName) {
  return apiCall("SoCuda::loadBinaryModule", [&] {
    naming(filename.getString(), [&] {
      Progress unseen;
      FileInput file(filename.getString(), unseen);
      std::string image(file.size(), '\0');
      file.read(image.data(), image.size());
      load(std::move(image), moduleName.getString());
    });
  });
}

SoCuda::SoCudaError SoCuda::loadBinaryModule(const void* data, std::size_t size, const SbString& moduleName) {
  return apiCall("SoCuda::loadBinaryModule", [&] {
    const char* const bytes = &required(static_cast<const char*>(data), "the module's data");
    naming(moduleName.getString(), [&] { load({bytes, size}, moduleName.getString()); });
  });
}
