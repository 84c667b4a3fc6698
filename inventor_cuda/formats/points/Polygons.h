#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "interop/ArrayView.h"

namespace inventor_cuda {

/// Adds triangles that cover the polygon and turn as it does, two fewer than it has corners. A convex one gives a fan.
void triangulate(std::span<const std::uint32_t> corners, const ConstArrayView& vertices,
                 std::vector<std::uint32_t>& triangles);

}  // namespace inventor_cuda
