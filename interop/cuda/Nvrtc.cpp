#include <cuda_runtime_api.h>
#include <nvrtc.h>

#include <algorithm>
#include <filesystem>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "interop/RuntimeCompiler.h"
#include "interop/SharedLibrary.h"
#include "interop/Tally.h"
#include "interop/Text.h"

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

/// Loaded when it is first needed, so that other programs do not wait for it.
struct Nvrtc {
  static const Nvrtc& get() { return loaded<Nvrtc>(); }

  /// NVRTC asks the system for its builtins, where our rpath does not count, and takes them if they are loaded already.
  Nvrtc() {
    int major = 0;
    int minor = 0;
    require(nvrtcVersion(&major, &minor));
    Dl_info own{};
    dladdr(reinterpret_cast<void*>(nvrtcVersion), &own);
    const std::string builtins = concat("libnvrtc-builtins.so.", major, '.', minor);
    dlopen(std::filesystem::path(own.dli_fname).replace_filename(builtins).c_str(), RTLD_NOW);
  }

  void require(nvrtcResult status) const {
    if (status != NVRTC_SUCCESS)
      throw Error(concat("NVRTC failed: ", nvrtcGetErrorString(status)), ErrorCode::DEVICE_FAILURE);
  }

  std::vector<int> architectures() const {
    int count = 0;
    require(nvrtcGetNumSupportedArchs(&count));
    std::vector<int> supported(count);
    require(nvrtcGetSupportedArchs(supported.data()));
    return supported;
  }

  std::string fetch(nvrtcProgram program, decltype(&::nvrtcGetPTXSize) getSize,
                    decltype(&::nvrtcGetPTX) getBytes) const {
    std::size_t size = 0;
    require(getSize(program, &size));
    std::string bytes(size, '\0');
    require(getBytes(program, bytes.data()));
    return bytes;
  }

  std::string compile(const std::string& source, const std::string& name, const std::string& architecture,
                      const std::vector<std::string>& ownOptions) const {
    nvrtcProgram program = nullptr;
    require(nvrtcCreateProgram(&program, (prelude + source).c_str(), name.c_str(), 0, nullptr, nullptr));
    const std::shared_ptr<nvrtcProgram> owner(&program, nvrtcDestroyProgram);
    const std::string target = "--gpu-architecture=" + architecture;
    std::vector options{target.c_str(), "--device-as-default-execution-space", "--disable-warnings"};
    for (const std::string& option : ownOptions) options.push_back(option.c_str());
    if (std::ranges::count(ownOptions, "--std=c++20") == 0) options.push_back("--std=c++17");
    tally(&Counters::compilations);
    if (const nvrtcResult status = nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
        status != NVRTC_SUCCESS) {
      const std::string log = fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog);
      throw Error(concat("NVRTC failed: ", nvrtcGetErrorString(status), '\n', log.c_str()), ErrorCode::MODULE_LOAD);
    }
    return architecture.starts_with("sm_") ? fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN)
                                           : fetch(program, nvrtcGetPTXSize, nvrtcGetPTX);
  }

  SharedLibrary library{concat("libnvrtc.so.", CUDART_VERSION / 1000), "compiling kernels"};
  LIBRARY_FUNCTION(library, nvrtcCompileProgram);
  LIBRARY_FUNCTION(library, nvrtcCreateProgram);
  LIBRARY_FUNCTION(library, nvrtcDestroyProgram);
  LIBRARY_FUNCTION(library, nvrtcGetCUBIN);
  LIBRARY_FUNCTION(library, nvrtcGetCUBINSize);
  LIBRARY_FUNCTION(library, nvrtcGetErrorString);
  LIBRARY_FUNCTION(library, nvrtcGetNumSupportedArchs);
  LIBRARY_FUNCTION(library, nvrtcGetPTX);
  LIBRARY_FUNCTION(library, nvrtcGetPTXSize);
  LIBRARY_FUNCTION(library, nvrtcGetProgramLog);
  LIBRARY_FUNCTION(library, nvrtcGetProgramLogSize);
  LIBRARY_FUNCTION(library, nvrtcGetSupportedArchs);
  LIBRARY_FUNCTION(library, nvrtcVersion);
};

/// It lasts as long as the process, and so sees one version of NVRTC and of the driver.
struct Cache {
  static constexpr std::size_t capacity = 128;
  using Entry = std::pair<std::string, std::string>;

  std::mutex mutex;
  /// Keys and images, the latest first.
  std::list<Entry> entries;
};

}  // namespace

std::string compilerIdentity(const DeviceProperties& device) {
  int major = 0;
  int minor = 0;
  int driver = 0;
  Nvrtc::get().require(Nvrtc::get().nvrtcVersion(&major, &minor));
  cudaDriverGetVersion(&driver);
  return concat("InventorCuda " INVENTOR_CUDA_VERSION ", NVRTC ", major, '.', minor, ", driver ", driver,
                ", capability ", device.computeMajor, '.', device.computeMinor);
}

std::string compileFor(const DeviceProperties& device, const std::string& source, const std::string& name,
                       const std::vector<std::string>& options) {
  static auto* const cache = new Cache;
  const Nvrtc& nvrtc = Nvrtc::get();
  const std::string architecture =
      chooseArchitecture(nvrtc.architectures(), 10 * device.computeMajor + device.computeMinor);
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
    std::string image = nvrtc.compile(source, name, architecture, options);
    lock.lock();
    entries.emplace_front(key, std::move(image));
    if (entries.size() > Cache::capacity) entries.pop_back();
  }
  return entries.front().second;
}

}  // namespace inventor_cuda
