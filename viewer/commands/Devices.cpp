#include <inventor_cuda/SoCuda.h>

#include <iomanip>
#include <iostream>

#include "commands/Commands.h"
#include "commands/Json.h"

namespace viewer {
namespace {

using inventor_cuda::DeviceProperties;

std::string capabilityOf(const DeviceProperties& device) {
  return std::to_string(device.computeMajor) + '.' + std::to_string(device.computeMinor);
}

void printJson() {
  Json devices = Json::array();
  for (const DeviceProperties& device : SoCuda::getDevices()) {
    Json entry{{"type", device.isCuda() ? "CUDA" : "CPU"},
               {"name", device.name},
               {"total_memory", device.totalMemory},
               {"processors", device.processors}};
    if (device.isCuda()) entry.update({{"index", device.cudaIndex}, {"compute_capability", capabilityOf(device)}});
    devices.push_back(entry);
  }
  printLine(
      {{"devices", devices}, {"cuda_problem", SoCuda::isAvailable() ? Json() : Json(SoCuda::getUnavailableReason())}});
}

void printTable() {
  constexpr double gibibyte = 1 << 30;
  for (const DeviceProperties& device : SoCuda::getDevices()) {
    std::cout << std::left << std::setw(5) << (device.isCuda() ? std::to_string(device.cudaIndex) : "cpu")
              << device.name << ", " << std::fixed << std::setprecision(1)
              << static_cast<double>(device.totalMemory) / gibibyte << " GiB, " << device.processors
              << (device.isCuda() ? " multiprocessors, compute capability " + capabilityOf(device) : " threads")
              << '\n';
  }
  if (!SoCuda::isAvailable()) std::cout << "No CUDA device: " << SoCuda::getUnavailableReason() << '\n';
}

}  // namespace

void listDevices(const Options& options) { (options.json ? printJson : printTable)(); }

}  // namespace viewer
