#include "algorithms/color/SampleColors.h"
#include "algorithms/core/ForEach.h"

namespace inventor_cuda::algorithms {
namespace {

struct Colorize {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    const std::int64_t sourceX = mirroring.x ? size[0] - 1 - x : x;
    const std::int64_t sourceY = mirroring.y ? size[1] - 1 - y : y;
    storeColor(destination, (z * size[1] + y) * size[0] + x, x, y,
               colors.at((z * size[1] + sourceY) * size[0] + sourceX));
  }

  SampleColors colors;
  Dimensions size;
  Mirroring mirroring;
  Destination destination;
};

}  // namespace

void colorize(Stream stream, const ConstArrayView& source, const Colors& colors, Mirroring mirroring,
              Destination destination) {
  const Dimensions& size = source.layout.dimensions;
  forEach(stream, size, Colorize{{source, colors}, size, mirroring, destination});
}

}  // namespace inventor_cuda::algorithms
