#include "inventor_cuda/drawing/Samples.h"

#include <fmt/format.h>
#include <inventor_cuda/Fields.h>
#include <inventor_cuda/SoCudaDetail.h>

#include <algorithm>

#include "algorithms/core/Elements.h"
#include "algorithms/core/Matrices.h"
#include "interop/Text.h"
#include "inventor_cuda/drawing/CoinVectors.h"

namespace inventor_cuda {

using namespace algorithms;

Matrix toIndicesOf(const Layout& layout, const SoSFNode& field) {
  Matrix affine = layout.matrix;
  affine[3] = identityMatrix[3];
  const std::optional<Matrix> inverted = inverse(affine);
  if (!inverted) throw FieldError(field, "the array's matrix gives its samples no volume, or is not finite");
  return *inverted;
}

void requireOneComponent(const Layout& layout, const SoSFNode& field) {
  if (layout.components == 1) return;
  throw FieldError(
      field, fmt::format("it needs one component, and the array has {}; SoCudaCalculator can pick one or combine them",
                         layout.components));
}

SbBox3f boxAround(const Layout& layout) {
  SbBox3f box;
  for (int corner = 0; corner < 8 && layout.sampleCount() > 0; ++corner) {
    const auto along = [&](int axis) {
      return static_cast<double>((corner >> axis & 1) * layout.dimensions[axis]) - 0.5;
    };
    const Double3 place = movedBy(layout.matrix, {along(0), along(1), along(2)});
    box.extendBy(boxAround(place, place));
  }
  return box;
}

SbBox3f boxAround(Double3 low, Double3 high) {
  const auto rounded = [](double place, float towards) {
    const auto near = static_cast<float>(place);
    return near == place || (near > place) == (towards > 0) ? near : std::nextafter(near, towards);
  };
  return {rounded(low.x, -INFINITY), rounded(low.y, -INFINITY), rounded(low.z, -INFINITY),
          rounded(high.x, INFINITY), rounded(high.y, INFINITY), rounded(high.z, INFINITY)};
}

bool isFar(const Layout& layout) {
  return lengthOf(columnOf(layout.matrix, 3)) >
         1e4 * std::min({layout.spacing(0), layout.spacing(1), layout.spacing(2)});
}

std::int64_t sampleNearest(const Dimensions& size, Double3 place) {
  const auto along = [&](double index, int axis) {
    return std::clamp<std::int64_t>(std::llround(index), 0, size[axis] - 1);
  };
  return (along(place.z, 2) * size[1] + along(place.y, 1)) * size[0] + along(place.x, 0);
}

std::vector<double> valuesAt(Stream stream, const ConstArrayView& array, std::int64_t sample) {
  const Layout& layout = array.layout;
  alignas(Complex<double>) std::array<std::byte, maxComponents * sizeof(Complex<double>)> bytes{};
  stream.download(bytes.data(), static_cast<const std::byte*>(array.data) + sample * layout.sampleBytes(),
                  layout.sampleBytes());
  const ElementReader reader({bytes.data(), layout});
  std::vector<double> values(layout.components);
  for (int component = 0; component < layout.components; ++component)
    values[component] = reader.shown<double>(component);
  return values;
}

SoCudaDetail* detailOf(Stream stream, const ConstArrayView& array, std::int64_t sample, const Dimensions& origin) {
  const Dimensions& size = array.layout.dimensions;
  return new SoCudaDetail(SbVec3i32(static_cast<int>(origin[0] + sample % size[0]),
                                    static_cast<int>(origin[1] + sample / size[0] % size[1]),
                                    static_cast<int>(origin[2] + sample / size[0] / size[1])),
                          valuesAt(stream, array, sample));
}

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
