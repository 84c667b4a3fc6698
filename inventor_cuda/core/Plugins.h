#pragma once

#include <inventor_cuda/SoCuda.h>

#include <vector>

namespace inventor_cuda {

/// Those of Classes.cmake, which it registers.
std::vector<SoCuda::ClassInfo> libraryClasses();

}  // namespace inventor_cuda
