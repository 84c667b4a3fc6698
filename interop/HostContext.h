#pragma once

#include <memory>

#include "interop/Context.h"

namespace inventor_cuda {

/// The CPU has no state to keep apart, so all its users share this context and never copy between them.
const std::shared_ptr<Context>& hostContext();

}  // namespace inventor_cuda
