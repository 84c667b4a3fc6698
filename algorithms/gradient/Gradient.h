#pragma once

#include <array>

#include "interop/ArrayView.h"
#include "interop/Stream.h"

namespace inventor_cuda::algorithms {

/// A matrix that turns differences along the array's axes into the gradient's x, y and z in the world.
using GradientBasis = std::array<std::array<double, 3>, 3>;

/// The gradient of an image lies in its plane. Throws an Error if the matrix flattens the axes that are longer than 1.
GradientBasis gradientBasisOf(const Layout& layout);

/// Central differences of real data, one-sided at the edges. The result is floating. With `isMagnitude` it is the
/// gradient's length for each component, and otherwise the gradient vector of a source with one component.
void gradient(Stream stream, const ConstArrayView& source, const ArrayView& result, const GradientBasis& basis,
              bool isMagnitude);

}  // namespace inventor_cuda::algorithms
