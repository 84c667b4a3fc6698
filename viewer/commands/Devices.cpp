#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/toolkit/Ref.h>
#include <inventor_cuda/toolkit/rendering/HeadlessContext.h>
#include <unistd.h>

#include <cstdio>
#include <iomanip>
#include <iostream>

#include "Toolkit.h"
#include "WindowModule.h"
#include "commands/Commands.h"
#include "commands/Json.h"

namespace viewer {
namespace {

using inventor_cuda::DeviceProperties;

Json describe(const DeviceProperties& device) {
  const Ref<SoCudaDevice> node(new SoCudaDevice);
  node->type = device.isCuda() ? SoCudaDevice::CUDA : SoCudaDevice::CPU;
  node->index = device.cudaIndex;
  Json entry{{"type", device.isCuda() ? "CUDA" : "CPU"},
             {"name", device.name},
             {"total_memory", device.totalMemory},
             {"free_memory", node->getAvailableMemory()},
             {"processors", device.processors}};
  if (!device.isCuda()) return entry;
  entry.update({{"index", device.cudaIndex},
                {"compute_capability", std::to_string(device.computeMajor) + '.' + std::to_string(device.computeMinor)},
                {"driver_version", device.driverVersion},
                {"max_grid_size", device.maxGridSize},
                {"max_block_size", device.maxBlockSize},
                {"max_threads_per_block", device.maxThreadsPerBlock},
                {"shared_memory_per_block", device.sharedMemoryPerBlock},
                {"max_pitch", device.maxPitch},
                {"can_map_host_memory", device.canMapHostMemory}});
  return entry;
}

/// A window can get another renderer than headless drawing does, as on a hybrid laptop. The window is tested in another
/// process, because CUDA interop works only with whichever of GLX and EGL a process uses first.
Json interopInWindow(const Options& options) {
  const std::string command =
      "/proc/" + std::to_string(getpid()) + "/exe devices --window-only --device " +
      (options.deviceIndex < 0 || options.deviceIndex >= static_cast<int>(SoCudaDevice::getDevicesCount())
           ? "auto"
           : std::to_string(options.deviceIndex));
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> output(popen(command.c_str(), "re"), pclose);
  const Json answer = output ? Json::parse(output.get(), nullptr, false) : Json();
  return answer.is_object() ? answer : withoutGl("the program that opens a window has failed");
}

void printDevice(const Json& device) {
  constexpr double gibibyte = 1 << 30;
  const bool isCuda = device.contains("index");
  std::cout << std::left << std::setw(5) << (isCuda ? device["index"].dump() : "cpu")
            << device["name"].get<std::string>() << "\n     " << std::fixed << std::setprecision(1)
            << device["free_memory"].get<double>() / gibibyte << " of "
            << device["total_memory"].get<double>() / gibibyte << " GiB free, " << device["processors"].dump()
            << (isCuda ? " multiprocessors" : " threads");
  if (isCuda) {
    std::cout << ", compute capability " << device["compute_capability"].get<std::string>() << ", driver for CUDA "
              << device["driver_version"].get<std::string>() << "\n     grids up to " << device["max_grid_size"].dump()
              << ", blocks up to " << device["max_block_size"].dump() << " and "
              << device["max_threads_per_block"].dump() << " threads\n     " << device["shared_memory_per_block"].dump()
              << " bytes of shared memory a block, " << (device["can_map_host_memory"].get<bool>() ? "can" : "cannot")
              << " map host memory";
  }
  std::cout << '\n';
}

void printInterop(const char* use, const Json& gl) {
  const bool exists = !gl["renderer"].is_null();
  std::cout << "OpenGL for " << use << ": " << (exists ? gl["renderer"].get<std::string>() : "none") << "\n     ";
  if (gl["interop"].get<bool>()) {
    std::cout << "interop works\n";
  } else {
    std::cout << (exists ? "no interop: " : "") << gl["problem"].get<std::string>() << '\n';
  }
}

}  // namespace

void listDevices(const Options& options) {
  if (options.triesWindowOnly) return executeInWindowModule(options);
  Json devices = Json::array();
  for (const DeviceProperties& device : SoCuda::getDevices()) devices.push_back(describe(device));
  const Json window = interopInWindow(options);
  const Json headless = interopIn<HeadlessContext>(options.deviceIndex);
  if (options.json) {
    return printLine({{"devices", devices},
                      {"cuda_problem", SoCuda::isAvailable() ? Json() : Json(SoCuda::getUnavailableReason())},
                      {"window", window},
                      {"headless", headless}});
  }
  for (const Json& device : devices) printDevice(device);
  if (!SoCuda::isAvailable()) std::cout << "No CUDA device: " << SoCuda::getUnavailableReason() << '\n';
  printInterop("view", window);
  printInterop("render", headless);
}

}  // namespace viewer
