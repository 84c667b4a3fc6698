#pragma once

#include <string>
#include <string_view>

#include "interop/Description.h"

namespace inventor_cuda {

/// Names a projection that has no EPSG code. A checksum of `numbers` distinguishes it from others of that name.
std::string nameOfProjection(std::string_view name, std::string_view numbers);

/// The space and the units of a coordinate system in well-known text, version 1 or 2. Heights are left aside.
World worldOfWkt(std::string_view text);

}  // namespace inventor_cuda
