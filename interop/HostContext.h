#pragma once

#include <memory>

#include "interop/Context.h"

namespace inventor_cuda {

/// For host memory that belongs to no context of the application's.
const std::shared_ptr<Context>& hostContext();

/// CPU contexts differ only in which thread has them bound, and share their arrays without copying.
std::shared_ptr<Context> openHostContext(const ContextOptions& options);

}  // namespace inventor_cuda
