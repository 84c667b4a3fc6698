#pragma once

#include <span>
#include <string>
#include <vector>

#include "interop/DeviceProperties.h"

namespace inventor_cuda {

/// NVRTC's target for a compute capability such as 86. A cubin ("sm_86") is preferred, since a driver refuses PTX that
/// is newer than itself; the fallback is PTX ("compute_80"). Throws if no supported target runs on the device.
std::string chooseArchitecture(std::span<const int> supported, int capability);

/// Everything that an image for this device depends on, except its source and options.
std::string compilerIdentity(const DeviceProperties& device);

/// Compiles CUDA C++ into an image for Module::load(), and caches the latest results. The source needs no headers: the
/// sized integers and M_PI are predefined, and functions are device functions by default. On failure, the Error holds
/// the log, which calls the source `name`.
std::string compileFor(const DeviceProperties& device, const std::string& source, const std::string& name,
                       const std::vector<std::string>& options = {});

/// Like compileFor(), for our own kernels, which are C++20. The image is also cached on disk.
std::string compileOnce(const DeviceProperties& device, const std::string& source, const std::string& name);

}  // namespace inventor_cuda
