#pragma once

#include <optional>
#include <vector>

#include "interop/Budget.h"
#include "interop/DeviceChoice.h"
#include "tests/support/Arrays.h"

namespace test {

struct MemoryLimit {
  explicit MemoryLimit(std::size_t bytes) { SoCuda::setMemoryLimit(bytes); }
  MemoryLimit(const MemoryLimit&) = delete;
  ~MemoryLimit() { SoCuda::setMemoryLimit(0); }
};

/// Without holding the whole on the device. Nothing if the node fails.
inline std::optional<std::vector<char>> copyOf(SoCudaNode& node) {
  std::vector<char> bytes(node.getLayout().value_or(Layout()).byteCount());
  return node.copyToHost(bytes.data(), bytes.size()) ? std::optional(bytes) : std::nullopt;
}

inline std::size_t takePeak() { return inventor_cuda::takePeakOn(*inventor_cuda::defaultContext()); }

}  // namespace test
