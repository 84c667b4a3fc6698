#include <Sonames.h>
#include <cuda_runtime_api.h>
#include <fmt/format.h>
#include <nvrtc.h>

#include <algorithm>
#include <filesystem>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "interop/LateLibrary.h"
#include "interop/RuntimeCompiler.h"
#include "interop/Tally.h"

namespace inventor_cuda {
namespace {

constexpr const char* prelude = R"(
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
#define M_PI 3.14159265358979323846
#line 1
)";

constexpr LateLibrary nvrtc{sonames::nvrtc, "compiling kernels"};

void checkNvrtc(nvrtcResult status) {
  if (status != NVRTC_SUCCESS)
    throw Error(fmt::format("NVRTC failed: {}", LATE(nvrtc, nvrtcGetErrorString)(status)), ErrorCode::DEVICE_FAILURE);
}

std::string nvrtcRelease() {
  int major = 0;
  int minor = 0;
  checkNvrtc(LATE(nvrtc, nvrtcVersion)(&major, &minor));
  return fmt::format("{}.{}", major, minor);
}

/// NVRTC searches for its builtins library without our rpath, but uses the library if it is loaded already.
void loadBuiltins() {
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(LATE(nvrtc, nvrtcVersion)), &own);
  dlopen(std::filesystem::path(own.dli_fname).replace_filename("libnvrtc-builtins.so." + nvrtcRelease()).c_str(),
         RTLD_NOW);
}

std::vector<int> nvrtcArchitectures() {
  int count = 0;
  checkNvrtc(LATE(nvrtc, nvrtcGetNumSupportedArchs)(&count));
  std::vector<int> supported(count);
  checkNvrtc(LATE(nvrtc, nvrtcGetSupportedArchs)(supported.data()));
  return supported;
}

std::string fetch(nvrtcProgram program, decltype(&::nvrtcGetPTXSize) getSize, decltype(&::nvrtcGetPTX) getBytes) {
  std::size_t size = 0;
  checkNvrtc(getSize(program, &size));
  std::string bytes(size, '\0');
  checkNvrtc(getBytes(program, bytes.data()));
  return bytes;
}

std::string compileByNvrtc(const std::string& source, const std::string& name, const std::string& architecture,
                           const std::vector<std::string>& ownOptions) {
  loadBuiltins();
  nvrtcProgram program = nullptr;
  checkNvrtc(LATE(nvrtc, nvrtcCreateProgram)(&program, (prelude + source).c_str(), name.c_str(), 0, nullptr, nullptr));
  const std::shared_ptr<nvrtcProgram> owner(&program, LATE(nvrtc, nvrtcDestroyProgram));
  const std::string target = "--gpu-architecture=" + architecture;
  std::vector options{target.c_str(), "--device-as-default-execution-space", "--disable-warnings"};
  for (const std::string& option : ownOptions) options.push_back(option.c_str());
  if (std::ranges::count(ownOptions, "--std=c++20") == 0) options.push_back("--std=c++17");
  tally(&Counters::compilations);
  if (const nvrtcResult status =
          LATE(nvrtc, nvrtcCompileProgram)(program, static_cast<int>(options.size()), options.data());
      status != NVRTC_SUCCESS) {
    const std::string log = fetch(program, LATE(nvrtc, nvrtcGetProgramLogSize), LATE(nvrtc, nvrtcGetProgramLog));
    throw Error(fmt::format("NVRTC failed: {}\n{}", LATE(nvrtc, nvrtcGetErrorString)(status), log.c_str()),
                ErrorCode::MODULE_LOAD);
  }
  return architecture.starts_with("sm_") ? fetch(program, LATE(nvrtc, nvrtcGetCUBINSize), LATE(nvrtc, nvrtcGetCUBIN))
                                         : fetch(program, LATE(nvrtc, nvrtcGetPTXSize), LATE(nvrtc, nvrtcGetPTX));
}

/// The cache lasts only as long as the process, so its keys need no version of NVRTC or of the driver.
struct Cache {
  static constexpr std::size_t capacity = 128;
  using Entry = std::pair<std::string, std::string>;

  std::mutex mutex;
  /// Keys and images, the latest first.
  std::list<Entry> entries;
};

}  // namespace

std::string compilerIdentity(const DeviceProperties& device) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  return fmt::format("InventorCuda {}, NVRTC {}, driver {}, capability {}.{}", INVENTOR_CUDA_VERSION, nvrtcRelease(),
                     driver, device.computeMajor, device.computeMinor);
}

std::string compileFor(const DeviceProperties& device, const std::string& source, const std::string& name,
                       const std::vector<std::string>& options) {
  static auto* const cache = new Cache;
  const std::string architecture =
      chooseArchitecture(nvrtcArchitectures(), 10 * device.computeMajor + device.computeMinor);
  std::string key = architecture;
  for (const std::string& option : options) key += ' ' + option;
  key += '\n' + source;

  std::unique_lock lock(cache->mutex);
  std::list<Cache::Entry>& entries = cache->entries;
  if (const auto found = std::ranges::find(entries, key, &Cache::Entry::first); found != entries.end()) {
    entries.splice(entries.begin(), entries, found);
  } else {
    // Threads compile side by side.
    lock.unlock();
    std::string image = compileByNvrtc(source, name, architecture, options);
    lock.lock();
    entries.emplace_front(key, std::move(image));
    if (entries.size() > Cache::capacity) entries.pop_back();
  }
  return entries.front().second;
}

}  // namespace inventor_cuda
