#pragma once

#include <string>

#include "interop/ArrayView.h"
#include "interop/Buffer.h"
#include "interop/HostContext.h"

namespace inventor_cuda {

/// What a reader returns.
struct HostArray {
  HostArray() = default;
  explicit HostArray(const Layout& wanted) : layout(wanted) { memory.reserve(*hostContext(), layout.byteCount()); }

  ArrayView view() const { return {memory.data(), layout}; }

  Layout layout;
  Buffer memory;
  std::string notice;  ///< What the user should know about how the file was read.
};

}  // namespace inventor_cuda
