#pragma once

#include <inventor_cuda/SoCuda.h>

#include <vector>

namespace inventor_cuda {

/// Registers the classes of Classes.cmake, and returns them.
std::vector<SoCuda::ClassInfo> libraryClasses();

}  // namespace inventor_cuda
