#pragma once

#include <array>

#include "interop/ArrayView.h"
#include "interop/Stream.h"

namespace inventor_cuda::algorithms {

/// Its rows take the differences along the array's axes to the gradient's x, y and z in the world.
using GradientBasis = std::array<std::array<double, 3>, 3>;

/// The gradient of an image lies in its plane. Throws an Error if the matrix flattens the axes that are longer than 1.
GradientBasis gradientBasisOf(const Layout& layout);

/// Central differences of real data, one-sided at the edges. The result is floating: the length for each component, or
/// the vector of the only one.
void gradient(Stream stream, const ConstArrayView& source, const ArrayView& result, const GradientBasis& basis,
              bool isMagnitude);

}  // namespace inventor_cuda::algorithms
