#include "inventor_cuda/drawing/Image.h"

#include <inventor_cuda/Fields.h>

#include <algorithm>
#include <cmath>

#include "interop/Text.h"

namespace inventor_cuda {

ConstArrayView asImage(ConstArrayView array, const SoSFNode& field) {
  Dimensions& size = array.layout.dimensions;
  if (size[2] <= 1) {
    size[1] *= size[2];
    size[2] = 1;
    return array;
  }
  const int flat = size[1] <= 1 ? 1 : 0;
  if (size[flat] > 1) {
    throw FieldError(field, concat("it needs an image, and the array is a volume of ", toText(size),
                                   "; SoCudaReduce can project it"));
  }
  std::rotate(size.begin() + flat, size.begin() + flat + 1, size.end());
  for (auto& row : array.layout.matrix) std::rotate(row.begin() + flat, row.begin() + flat + 1, row.begin() + 3);
  return asImage(array, field);
}

algorithms::Mirroring mirroringOf(const Layout& image) {
  const auto runsBackwards = [&](int axis) {
    const Matrix& m = image.matrix;
    return std::max({m[0][axis], m[1][axis], m[2][axis]},
                    [](double a, double b) { return std::abs(a) < std::abs(b); }) < 0;
  };
  return {runsBackwards(0), runsBackwards(1)};
}

}  // namespace inventor_cuda
