#pragma once

#include <string>
#include <string_view>

#include "interop/Description.h"

namespace inventor_cuda {

/// For a projection that has no code. It is told from others of that name by its numbers.
std::string nameOfProjection(std::string_view name, std::string_view numbers);

/// The space and the units of a coordinate system in well-known text, version 1 or 2. Heights are left aside.
World worldOfWkt(std::string_view text);

}  // namespace inventor_cuda
