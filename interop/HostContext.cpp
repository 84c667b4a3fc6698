#include "interop/HostContext.h"

#include <omp.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <optional>
#include <string>

#include "interop/Error.h"

namespace inventor_cuda {
namespace {

constexpr std::size_t cacheLineBytes = 64;
constexpr std::size_t hugePageBytes = std::size_t{2} << 20;

/// The text after the colon on the line of a /proc file that starts with `key`.
std::optional<std::string> lookUp(const char* path, const char* key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const std::size_t value = line.find_first_not_of(": \t", line.find(':'));
    if (line.starts_with(key) && value != std::string::npos) return line.substr(value);
  }
  return std::nullopt;
}

std::size_t totalMemory() {
  const auto installed = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  std::size_t containerLimit = 0;
  std::ifstream("/sys/fs/cgroup/memory.max") >> containerLimit;
  return containerLimit > 0 ? std::min(installed, containerLimit) : installed;
}

DeviceProperties describeHost() {
  return {.name = lookUp("/proc/cpuinfo", "model name").value_or("CPU"),
          .totalMemory = totalMemory(),
          .processors = omp_get_max_threads()};
}

class HostEvent final : public Event {
 public:
  void record(Stream /*stream*/) override { time_ = std::chrono::steady_clock::now(); }
  void makeWait(Stream /*stream*/) override {}
  bool isDone() override { return true; }
  double millisecondsSince(Event& start) override {
    return std::chrono::duration<double, std::milli>(time_ - static_cast<HostEvent&>(start).time_).count();
  }

 private:
  std::chrono::steady_clock::time_point time_;
};

constinit std::atomic<std::size_t> heldBytes{0};

class HostContext final : public Context {
 public:
  HostContext(const DeviceProperties& device, const ContextOptions& options) : Context(device, options) {}

  Stream stream() override { return {*this, nullptr}; }
  std::shared_ptr<CUstream_st> makeStream() override { return nullptr; }
  std::unique_ptr<Event> makeEvent(bool /*isTimed*/) override { return std::make_unique<HostEvent>(); }
  GlSharing* glSharing() override { return nullptr; }
  bool canAddress(const void* /*memory*/) override { return true; }

  void* allocate(std::size_t bytes, MemoryKind /*kind*/) override {
    const bool isLarge = bytes >= 2 * hugePageBytes;
    // Linux grants more than it has, and kills the process when the pages are touched.
    const bool fits = !isLarge || bytes <= freeMemory();
    void* memory = nullptr;
    if (!fits || posix_memalign(&memory, isLarge ? hugePageBytes : cacheLineBytes, bytes) != 0) {
      throw OutOfMemory("the CPU", bytes, freeMemory());
    }
    if (isLarge) madvise(memory, bytes, MADV_HUGEPAGE);
    heldBytes += bytes;
    return memory;
  }

  void release(void* memory, std::size_t bytes, MemoryKind /*kind*/) noexcept override {
    std::free(memory);
    heldBytes -= bytes;
  }

  void copy(CUstream_st* /*stream*/, void* destination, std::size_t destinationPitch, const void* source,
            std::size_t sourcePitch, Rows rows) override {
    for (std::size_t row = 0; row < rows.count; ++row) {
      std::memcpy(static_cast<std::byte*>(destination) + row * destinationPitch,
                  static_cast<const std::byte*>(source) + row * sourcePitch, rows.bytes);
    }
  }

  void zero(CUstream_st* /*stream*/, void* memory, std::size_t bytes) override {
#pragma omp parallel for schedule(static) if (bytes > hugePageBytes)
    for (std::size_t first = 0; first < bytes; first += hugePageBytes)
      std::memset(static_cast<std::byte*>(memory) + first, 0, std::min(hugePageBytes, bytes - first));
  }

  void synchronize(CUstream_st* /*stream*/) override {}
  bool isDone(CUstream_st* /*stream*/) override { return true; }

  std::size_t freeMemory() override {
    // The system's figure counts memory as free that we have allocated but not yet touched.
    const std::size_t notOurs = device().totalMemory - std::min(device().totalMemory, heldBytes.load());
    const std::optional<std::string> kibibytes = lookUp("/proc/meminfo", "MemAvailable");
    return kibibytes ? std::min<std::size_t>(notOurs, std::stoull(*kibibytes) * 1024) : notOurs;
  }
};

}  // namespace

const std::shared_ptr<Context>& hostContext() {
  // Never destroyed: nodes in static variables may outlive it otherwise.
  static const auto* const context =
      new std::shared_ptr<Context>(std::make_shared<HostContext>(describeHost(), ContextOptions{}));
  return *context;
}

std::shared_ptr<Context> openHostContext(const ContextOptions& options) {
  return std::make_shared<HostContext>(hostContext()->device(), options);
}

}  // namespace inventor_cuda
