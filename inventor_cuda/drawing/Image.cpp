#include "inventor_cuda/drawing/Image.h"

#include <fmt/format.h>
#include <inventor_cuda/Fields.h>

#include "interop/Text.h"

namespace inventor_cuda {

ConstArrayView asImage(ConstArrayView array, const SoSFNode& field) {
  array.layout = array.layout.asImage();
  Dimensions& size = array.layout.dimensions;
  if (size[2] > 1) {
    throw FieldError(field, fmt::format("it needs an image, and the array is a volume of {}; SoCudaReduce can project "
                                        "it, and SoCudaExtract can slice it",
                                        toText(size)));
  }
  size[1] *= size[2];
  size[2] = 1;
  return array;
}

algorithms::Mirroring mirroringOf(const Layout& image) { return {image.runsBackwards(0), image.runsBackwards(1)}; }

}  // namespace inventor_cuda
