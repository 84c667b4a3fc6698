#pragma once

#include <cstdint>

#include "interop/Counters.h"

namespace inventor_cuda {

/// Both may be called from any thread.
void tally(std::int64_t Counters::* counter, std::int64_t amount = 1);
Counters readCounters();

}  // namespace inventor_cuda
