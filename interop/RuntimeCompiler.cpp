#include "interop/RuntimeCompiler.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "interop/CodeCache.h"
#include "interop/Error.h"

namespace inventor_cuda {
namespace {

/// A Tegra runs only cubins made for it, and those run on no other chip.
bool isTegra(int capability) { return std::ranges::count(std::array{53, 62, 72, 87, 101, 110}, capability) > 0; }

}  // namespace

std::string chooseArchitecture(std::span<const int> supported, int capability) {
  int newest = 0;
  for (const int known : supported) {
    if (known <= capability && known > newest && (known == capability || !isTegra(known))) newest = known;
  }
  if (newest == 0)
    throw Error(
        fmt::format("this NVRTC is too new for a GPU of compute capability {}.{}", capability / 10, capability % 10),
        ErrorCode::DEVICE_FAILURE);
  const bool runsCubin = isTegra(capability) ? newest == capability : newest / 10 == capability / 10;
  return fmt::format("{}{}", runsCubin ? "sm_" : "compute_", newest);
}

std::string compileOnce(const DeviceProperties& device, const std::string& source, const std::string& name) {
  return cachedCode(compilerIdentity(device) + '\n' + source,
                    [&] { return compileFor(device, source, name, {"--std=c++20"}); });
}

}  // namespace inventor_cuda
