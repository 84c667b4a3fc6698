#pragma once

#include "algorithms/reduce/Reduction.h"

namespace inventor_cuda::algorithms {

void reduceOnHost(Context& context, ElementType type, const Reduction& reduction, Buffer& scratch);

}  // namespace inventor_cuda::algorithms
