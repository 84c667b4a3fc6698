#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "interop/CudaDevices.h"

namespace inventor_cuda {

enum class DeviceType { AUTO, CUDA, CPU };

struct DeviceChoice {
  DeviceType type = DeviceType::AUTO;
  int index = -1;  ///< A CUDA device, or -1 for the one that drives OpenGL, else the first that opens.

  bool operator==(const DeviceChoice&) const = default;
};

/// "auto", "cpu", "cuda" or an index. Throws an Error that starts with `source` for anything else.
DeviceChoice parseDeviceChoice(std::string_view text, const char* source);

/// Throws an Error if the device's compute capability is below `oldest`, which is such as 75.
void requireCapability(const DeviceProperties& device, int oldest);

/// Only AUTO without an index falls back to the CPU. Other choices that cannot be met throw an Error.
std::shared_ptr<Context> openContext(const DeviceChoice& choice, const ContextOptions& options);

/// Whether a folder laid out as Linux's of PCI devices has one. It is there even when its driver is not.
bool hasNvidiaCard(const std::filesystem::path& pciDevices);
/// Why AUTO fell back to the CPU on a machine with an NVIDIA card or driver. A process gets it once.
std::optional<std::string> takeFallbackReason();

/// The context of nodes that name none. It is opened on first use, since it depends on the current OpenGL context.
std::shared_ptr<Context> defaultContext();
/// Null until then.
std::shared_ptr<Context> defaultContextIfOpen();
/// The one that was set, or else that of the environment variable INVENTOR_CUDA_DEVICE.
DeviceChoice defaultChoice();
/// Throws, and changes nothing, if there is no such device.
void setDefaultChoice(const DeviceChoice& choice, const ContextOptions& options = {});

}  // namespace inventor_cuda
