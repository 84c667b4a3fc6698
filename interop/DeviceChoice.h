#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "interop/Context.h"

namespace inventor_cuda {

struct CudaDevices {
  std::vector<DeviceProperties> devices;
  std::string problem;       ///< Why there are none.
  int oldestCapability = 0;  ///< Such as 75. The driver lists older devices too, for which there are no kernels.
  bool hasDriver = false;
};

/// Asks the driver on the first call.
const CudaDevices& cudaDevices();

/// The device that drives this thread's OpenGL context, if there is one.
std::optional<int> cudaDeviceOfGlContext();

/// The value of a cudaDeviceAttr.
int cudaAttribute(int cudaIndex, int attribute);

/// The device that this thread's own CUDA calls go to.
int currentCudaDevice();
void setCurrentCudaDevice(int cudaIndex);

std::shared_ptr<Context> openCudaContext(const DeviceProperties& device, const ContextOptions& options);

enum class DeviceType { AUTO, CUDA, CPU };

struct DeviceChoice {
  DeviceType type = DeviceType::AUTO;
  int index = -1;  ///< A CUDA device, or -1 for the one that drives OpenGL, else the first that opens.

  bool operator==(const DeviceChoice&) const = default;
};

/// "auto", "cpu", "cuda" or an index. Throws an Error that starts with `source` for anything else.
DeviceChoice parseDeviceChoice(std::string_view text, const char* source);

/// Throws an Error if the device's compute capability is below `oldest`, where 75 means 7.5.
void requireCapability(const DeviceProperties& device, int oldest);

/// Only AUTO without an index falls back to the CPU. Other choices that cannot be met throw an Error.
std::shared_ptr<Context> openContext(const DeviceChoice& choice, const ContextOptions& options);

/// Searches a folder laid out like /sys/bus/pci/devices, which lists a card even when its driver is missing.
bool hasNvidiaCard(const std::filesystem::path& pciDevices);
/// Why AUTO fell back to the CPU on a machine with an NVIDIA card or driver. The reason is returned once per process.
std::optional<std::string> takeFallbackReason();

/// The context of nodes that name none. It is opened on first use, since it depends on the current OpenGL context.
std::shared_ptr<Context> defaultContext();
/// Null until the default context has been opened.
std::shared_ptr<Context> defaultContextIfOpen();
/// The choice from setDefaultChoice(), or else from the environment variable INVENTOR_CUDA_DEVICE.
DeviceChoice defaultChoice();
/// Throws, and changes nothing, if there is no such device.
void setDefaultChoice(const DeviceChoice& choice, const ContextOptions& options = {});

}  // namespace inventor_cuda
