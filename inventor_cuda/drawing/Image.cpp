#include "inventor_cuda/drawing/Image.h"

#include <inventor_cuda/Fields.h>

#include <algorithm>
#include <cmath>

#include "interop/Text.h"

namespace inventor_cuda {

ConstArrayView asImage(ConstArrayView array, const SoSFNode& field) {
  array.layout = array.layout.asImage();
  Dimensions& size = array.layout.dimensions;
  if (size[2] > 1) {
    throw FieldError(field, concat("it needs an image, and the array is a volume of ", toText(size),
                                   "; SoCudaReduce can project it, and SoCudaExtract can slice it"));
  }
  size[1] *= size[2];
  size[2] = 1;
  return array;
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
