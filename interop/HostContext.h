#pragma once

#include <memory>

#include "interop/Context.h"

namespace inventor_cuda {

/// For host memory that belongs to no context of the application's.
const std::shared_ptr<Context>& hostContext();

/// Contexts on the CPU differ only in who has them bound, and share their arrays with no copy.
std::shared_ptr<Context> openHostContext(const ContextOptions& options);

}  // namespace inventor_cuda
