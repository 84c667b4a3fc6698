// The calls of SoCuda that list and choose devices.
#include "interop/gl/Gl.h"

#include <inventor_cuda/SoCuda.h>

#include <array>
#include <string_view>

#include "interop/Budget.h"
#include "interop/HostContext.h"
#include "interop/gl/GlMemory.h"
#include "inventor_cuda/core/ApiCall.h"
#include "inventor_cuda/devices/DeviceFields.h"

using namespace inventor_cuda;

SoCuda::SoCudaError SoCuda::init(int& argc, char** argv) {
  init();
  return apiCall("SoCuda::init", [&] {
    std::optional<DeviceChoice> choice;
    ContextOptions options;
    std::vector<char*> kept;
    for (int index = 0; index < argc; ++index) {
      // One dash will do, as in NVIDIA's samples.
      std::string_view word = argv[index];
      if (word.starts_with("--")) word.remove_prefix(1);
      if (word == "-map-host-memory") {
        options.mapHostMemory = true;
      } else if (word == "-device") {
        choice = parseDeviceChoice(++index < argc ? argv[index] : "", "--device");
      } else if (word.starts_with("-device=")) {
        choice = parseDeviceChoice(word.substr(word.find('=') + 1), "--device");
      } else {
        kept.push_back(argv[index]);
      }
    }
    if (std::ssize(kept) == argc) return;
    setDefaultChoice(choice ? *choice : defaultChoice(), options);
    argc = static_cast<int>(kept.size());
    *std::ranges::copy(kept, argv).out = nullptr;
  });
}

bool SoCuda::isAvailable() { return !cudaDevices().devices.empty(); }

std::string SoCuda::getUnavailableReason() { return cudaDevices().problem; }

std::vector<DeviceProperties> SoCuda::getDevices() {
  std::vector<DeviceProperties> devices = cudaDevices().devices;
  devices.push_back(hostContext()->device());
  return devices;
}

SoCuda::SoCudaError SoCuda::setDefaultDevice(SoCudaDevice::Type type, int index, bool useGL, bool mapHostMemory) {
  return apiCall("SoCuda::setDefaultDevice",
                 [&] { setDefaultChoice(toDeviceChoice(type, index), {useGL, mapHostMemory}); });
}

DeviceProperties SoCuda::getDefaultDevice() {
  return apiQuery("SoCuda::getDefaultDevice", [] { return defaultContext()->device(); });
}

std::size_t SoCuda::getBudget() {
  return apiQuery("SoCuda::getBudget", [] { return Budget::of(*defaultContext()).bytes; });
}

int SoCuda::getThreadDevice() {
  int index = -1;
  apiCall("SoCuda::getThreadDevice", [&] { index = isAvailable() ? currentCudaDevice() : -1; });
  return index;
}

SoCuda::SoCudaError SoCuda::setThreadDevice(int index) {
  return apiCall("SoCuda::setThreadDevice", [&] {
    if (boundContext())
      throw Error("this thread has a context bound, and stays on its device", ErrorCode::INVALID_CONTEXT);
    setCurrentCudaDevice(deviceFor({DeviceType::CUDA, index}, {}).cudaIndex);
  });
}

SoCuda::Interop SoCuda::checkInterop() {
  Interop result;
  try {
    GlMemory probe(std::nullopt, [&](const std::string& problem) { result.problem = problem; });
    result.renderer = glRendererName();
    const DeviceChoice chosen = defaultChoice();
    const std::shared_ptr<Context> context = openContext({DeviceType::CUDA, chosen.index}, {});
    probe.resize(1, GL_DYNAMIC_DRAW);
    probe.open(context->stream(), 0, 1, Access::WRITE).close();
  } catch (const std::exception& error) {
    result.problem = error.what();
  }
  result.works = result.problem.empty();
  return result;
}
