#include "interop/DeviceChoice.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <optional>
#include <vector>

#include "interop/Error.h"
#include "interop/HostContext.h"

namespace inventor_cuda {
namespace {

struct Default {
  std::mutex mutex;
  std::optional<DeviceChoice> choice;
  ContextOptions options;
  std::shared_ptr<Context> context;
};

Default& theDefault() {
  // Never destroyed: the CUDA runtime may have shut down by then.
  static auto* const instance = new Default;
  return *instance;
}

struct Fallback {
  std::once_flag found;
  std::string reason;
  std::atomic<bool> isUntold = false;
};

Fallback& theFallback() {
  static auto* const instance = new Fallback;
  return *instance;
}

DeviceChoice choiceOf(const Default& current) {
  if (current.choice) return *current.choice;
  const char* text = std::getenv("INVENTOR_CUDA_DEVICE");
  return text && *text != 0 ? parseDeviceChoice(text, "INVENTOR_CUDA_DEVICE") : DeviceChoice{};
}

[[noreturn]] void refuse(const std::string& problem) {
  throw Error("no CUDA device can be used: " + problem, ErrorCode::NO_DEVICE);
}

void requirePresent(const DeviceChoice& choice) {
  if (choice.index < -1) throw Error(fmt::format("a device index is -1 or more, not {}", choice.index));
  if (choice.type == DeviceType::CPU || choice == DeviceChoice{}) return;
  const std::vector<DeviceProperties>& devices = cudaDevices().devices;
  if (devices.empty()) refuse(cudaDevices().problem);
  if (choice.index >= std::ssize(devices)) {
    throw Error(
        fmt::format("there is no CUDA device {}: the indices run from 0 to {}", choice.index, devices.size() - 1),
        ErrorCode::NO_DEVICE);
  }
}

/// The devices to try, the best first.
std::vector<DeviceProperties> candidatesFor(const DeviceChoice& choice, const ContextOptions& options) {
  std::vector<DeviceProperties> devices = cudaDevices().devices;
  if (choice.index >= 0) return {devices[static_cast<std::size_t>(choice.index)]};
  if (const std::optional<int> drawing =
          devices.size() > 1 && options.shareWithGl ? cudaDeviceOfGlContext() : std::nullopt) {
    std::ranges::stable_partition(devices, [&](const auto& device) { return device.cudaIndex == *drawing; });
  }
  return devices;
}

}  // namespace

DeviceChoice parseDeviceChoice(std::string_view text, const char* source) {
  if (text == "auto") return {};
  if (text == "cpu") return {DeviceType::CPU};
  DeviceChoice choice{DeviceType::CUDA};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), choice.index);
  if (text == "cuda" || (error == std::errc{} && end == text.end() && choice.index >= -1)) return choice;
  throw Error(fmt::format("{} takes auto, cpu, cuda or an index, not \"{}\"", source, text));
}

void requireCapability(const DeviceProperties& device, int oldest) {
  if (10 * device.computeMajor + device.computeMinor >= oldest) return;
  throw Error(fmt::format("{} has compute capability {}.{}, and this build needs {}.{}", device.name,
                          device.computeMajor, device.computeMinor, oldest / 10, oldest % 10),
              ErrorCode::NO_DEVICE);
}

std::shared_ptr<Context> openContext(const DeviceChoice& choice, const ContextOptions& options) {
  requirePresent(choice);
  if (choice.type == DeviceType::CPU) return openHostContext(options);
  std::string problem = cudaDevices().problem;
  for (const DeviceProperties& device : candidatesFor(choice, options)) {
    try {
      requireCapability(device, cudaDevices().oldestCapability);
      return openCudaContext(device, options);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::LAUNCH_FAILED) throw;
      problem = error.what();
    }
  }
  if (choice != DeviceChoice{}) refuse(problem);
  std::call_once(theFallback().found, [&] {
    if (!cudaDevices().hasDriver && !hasNvidiaCard("/sys/bus/pci/devices")) return;
    theFallback().reason = problem;
    theFallback().isUntold = true;
  });
  return openHostContext(options);
}

bool hasNvidiaCard(const std::filesystem::path& pciDevices) {
  std::error_code absent;
  return std::ranges::any_of(std::filesystem::directory_iterator(pciDevices, absent), [](const auto& device) {
    std::string vendor;
    std::string kind;
    std::ifstream(device.path() / "vendor") >> vendor;
    std::ifstream(device.path() / "class") >> kind;
    return vendor == "0x10de" && kind.starts_with("0x03");
  });
}

std::optional<std::string> takeFallbackReason() {
  return theFallback().isUntold.exchange(false) ? std::optional(theFallback().reason) : std::nullopt;
}

std::shared_ptr<Context> defaultContext() {
  Default& current = theDefault();
  const std::scoped_lock lock(current.mutex);
  if (!current.context) current.context = openContext(choiceOf(current), current.options);
  return current.context;
}

std::shared_ptr<Context> defaultContextIfOpen() {
  const std::scoped_lock lock(theDefault().mutex);
  return theDefault().context;
}

DeviceChoice defaultChoice() {
  const std::scoped_lock lock(theDefault().mutex);
  return choiceOf(theDefault());
}

void setDefaultChoice(const DeviceChoice& choice, const ContextOptions& options) {
  requirePresent(choice);
  Default& current = theDefault();
  const std::scoped_lock lock(current.mutex);
  if (choice != current.choice || options != current.options) current.context = nullptr;
  current.choice = choice;
  current.options = options;
}

}  // namespace inventor_cuda
