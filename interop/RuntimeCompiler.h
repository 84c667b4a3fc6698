#pragma once

#include <span>
#include <string>
#include <vector>

#include "interop/DeviceProperties.h"

namespace inventor_cuda {

/// What NVRTC compiles to for a device of this compute capability, such as 86. It is a cubin's "sm_86" wherever one
/// runs there, since a driver refuses PTX that is newer than itself, and else "compute_80". Throws if none does.
std::string chooseArchitecture(std::span<const int> supported, int capability);

/// All that an image for this device depends on, but for its source and its options.
std::string compilerIdentity(const DeviceProperties& device);

/// Compiles CUDA C++ into an image for Module::load(). It needs no headers: the sized integers and M_PI are there,
/// and functions are for the device. The latest results are kept. An Error holds the log, with lines of `name`.
std::string compileFor(const DeviceProperties& device, const std::string& source, const std::string& name,
                       const std::vector<std::string>& options = {});

/// The same for our own kernels, which are C++20. The image is kept on disk too.
std::string compileOnce(const DeviceProperties& device, const std::string& source, const std::string& name);

}  // namespace inventor_cuda
