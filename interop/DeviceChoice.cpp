#include "interop/DeviceChoice.h"

#include <algorithm>
#include <mutex>
#include <vector>

#include "interop/Error.h"
#include "interop/HostContext.h"
#include "interop/Text.h"

namespace inventor_cuda {
namespace {

struct Default {
  std::mutex mutex;
  DeviceChoice choice;
  std::shared_ptr<Context> context;
};

Default& theDefault() {
  // Never destroyed: the CUDA runtime may have shut down by then.
  static auto* const instance = new Default;
  return *instance;
}

/// The devices to try, the best first.
std::vector<DeviceProperties> candidatesFor(const DeviceChoice& choice, const ContextOptions& options) {
  std::vector<DeviceProperties> devices = cudaDevices().devices;
  if (devices.empty()) return devices;
  if (choice.index >= std::ssize(devices)) {
    throw Error(concat("there is no CUDA device ", choice.index, ": the indices run from 0 to ", devices.size() - 1));
  }
  if (choice.index >= 0) return {devices[static_cast<std::size_t>(choice.index)]};
  if (const std::optional<int> drawing = options.shareWithGl ? cudaDeviceOfGlContext() : std::nullopt) {
    std::ranges::stable_partition(devices, [&](const auto& device) { return device.cudaIndex == *drawing; });
  }
  return devices;
}

}  // namespace

std::shared_ptr<Context> openContext(const DeviceChoice& choice, const ContextOptions& options) {
  if (choice.index < -1) throw Error(concat("a device index is -1 or more, not ", choice.index));
  if (choice.type == DeviceType::CPU) return hostContext();

  std::string problem = cudaDevices().problem;
  for (const DeviceProperties& device : candidatesFor(choice, options)) {
    try {
      return openCudaContext(device, options);
    } catch (const Error& error) {
      problem = error.what();
    }
  }
  if (choice == DeviceChoice{}) return hostContext();
  throw Error(concat("no CUDA device can be used: ", problem));
}

std::shared_ptr<Context> defaultContext() {
  Default& current = theDefault();
  const std::scoped_lock lock(current.mutex);
  if (!current.context) current.context = openContext(current.choice, {});
  return current.context;
}

DeviceChoice defaultChoice() {
  const std::scoped_lock lock(theDefault().mutex);
  return theDefault().choice;
}

void setDefaultChoice(const DeviceChoice& choice) {
  Default& current = theDefault();
  const std::scoped_lock lock(current.mutex);
  if (choice == current.choice) return;
  // The automatic choice waits, since it depends on the OpenGL context that is current at the first use.
  current.context = choice == DeviceChoice{} ? nullptr : openContext(choice, {});
  current.choice = choice;
}

}  // namespace inventor_cuda
