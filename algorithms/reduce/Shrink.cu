#include "algorithms/core/Elements.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/reduce/Shrink.h"

namespace inventor_cuda::algorithms {
namespace {

template <class Real>
struct ShrinkBlock {
  PORTABLE void operator()(std::int64_t element, std::int64_t y, std::int64_t z) const {
    Dimensions first{element / components, y, z};
    Dimensions end{};
    for (int axis = 0; axis < 3; ++axis) {
      first[axis] *= stride[axis];
      end[axis] = lesserOf(first[axis] + stride[axis], size[axis]);
      if (picks) first[axis] = (first[axis] + end[axis] - 1) / 2;
      if (picks) end[axis] = first[axis] + 1;
    }
    Real sum = 0;
    Real count = 0;
    const std::int64_t height = end[1] - first[1];
    for (std::int64_t row = 0; row < height * (end[2] - first[2]); ++row) {
      const std::int64_t start = ((first[2] + row / height) * size[1] + first[1] + row % height) * size[0];
      NO_UNROLL
      for (std::int64_t x = start + first[0]; x < start + end[0]; ++x) {
        const Real value = source.as<Real>(x * components + element % components);
        sum += std::isnan(value) ? 0 : value;
        count += std::isnan(value) ? 0 : 1;
      }
    }
    storeAs(source.type, result, (z * coarse[1] + y) * coarse[0] * components + element, sum / count);
  }

  ElementReader source;
  Dimensions size;
  int components;
  Dimensions stride;
  bool picks;
  void* result;
  Dimensions coarse;
};

}  // namespace

void shrink(Stream stream, const ConstArrayView& source, const ArrayView& result, const Dimensions& stride) {
  const Layout& layout = source.layout;
  const Dimensions& coarse = result.layout.dimensions;
  const bool picks =
      layout.description.meaning == Meaning::LABELS || layout.description.isOfRegions || layout.description.palette;
  visitPrecision(layout.type, [&](auto tag) {
    forEach(stream, {coarse[0] * layout.components, coarse[1], coarse[2]},
            ShrinkBlock<typename decltype(tag)::Type>{ElementReader(source), layout.dimensions, layout.components,
                                                      stride, picks, result.data, coarse},
            64.0 * static_cast<double>(stride[0] * stride[1] * stride[2]));
  });
}

}  // namespace inventor_cuda::algorithms
