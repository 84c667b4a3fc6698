#include <algorithm>

#include "algorithms/core/Elements.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/reduce/Shrink.h"

namespace inventor_cuda::algorithms {
namespace {

template <class Real>
struct ShrinkBlock {
  PORTABLE void operator()(std::int64_t element, std::int64_t y, std::int64_t z) const {
    const Dimensions block{firstBlock[0] + element / components, firstBlock[1] + y, firstBlock[2] + z};
    Dimensions first{};
    Dimensions end{};
    for (int axis = 0; axis < 3; ++axis) {
      first[axis] = blocks.firstOf(block[axis], axis) - read.origin[axis];
      end[axis] = blocks.endOf(block[axis], axis) - read.origin[axis];
      if (blocks.picks) first[axis] = (first[axis] + end[axis] - 1) / 2;
      if (blocks.picks) end[axis] = first[axis] + 1;
    }
    const Dimensions& size = read.size;
    Real sum = 0;
    Real count = 0;
    for (std::int64_t slice = first[2]; slice < end[2]; ++slice) {
      for (std::int64_t row = slice * size[1] + first[1]; row < slice * size[1] + end[1]; ++row) {
        NO_UNROLL
        for (std::int64_t x = row * size[0] + first[0]; x < row * size[0] + end[0]; ++x) {
          const Real value = source.as<Real>(x * components + element % components);
          sum += std::isnan(value) ? 0 : value;
          count += std::isnan(value) ? 0 : 1;
        }
      }
    }
    storeAs(source.type, result, (z * coarse[1] + y) * coarse[0] * components + element, sum / count);
  }

  ElementReader source;
  Box read;
  int components;
  Blocks blocks;
  Dimensions firstBlock;
  void* result;
  Dimensions coarse;
};

}  // namespace

Box Blocks::samplesOf(const Box& blocks) const {
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    box.origin[axis] = firstOf(blocks.origin[axis], axis);
    box.size[axis] = endOf(blocks.end(axis) - 1, axis) - box.origin[axis];
  }
  return box;
}

std::vector<Dimensions> pyramidStridesFor(const Layout& layout) {
  // Spacings in different units, such as seconds and metres, cannot be compared.
  const auto& units = layout.description.world.axisUnits;
  const bool areAlike = units[0] == units[1] && (units[1] == units[2] || layout.dimensions[2] == 1);
  std::vector<Dimensions> strides{{1, 1, 1}};
  while (true) {
    Dimensions stride = strides.back();
    const auto lengthOf = [&](int axis) {
      if (stride[axis] >= layout.dimensions[axis]) return HUGE_VAL;
      constexpr double widestRatio = 16;
      const double ratio = areAlike ? layout.spacing(axis) / layout.spacing(0) : 1;
      return clamped(ratio, 1 / widestRatio, widestRatio) * static_cast<double>(stride[axis]);
    };
    const double least = std::min({lengthOf(0), lengthOf(1), lengthOf(2)});
    if (least == HUGE_VAL) return strides;
    for (int axis = 0; axis < 3; ++axis) stride[axis] *= lengthOf(axis) < 1.5 * least ? 2 : 1;
    strides.push_back(stride);
  }
}

bool shrinksByPicking(const Layout& layout) {
  return layout.description.meaning == Meaning::LABELS || layout.description.isOfRegions ||
         layout.description.palette || isComplex(layout.type);
}

void shrink(Stream stream, const ConstArrayView& source, const ArrayView& result, const Blocks& blocks,
            const Box& box) {
  const Layout layout{partTypeOf(source.layout.type), source.layout.dimensions, partsPerSample(source.layout)};
  visitPrecision(layout.type, [&](auto tag) {
    forEach(stream, {box.size[0] * layout.components, box.size[1], box.size[2]},
            ShrinkBlock<typename decltype(tag)::Type>{ElementReader({source.data, layout}), blocks.samplesOf(box),
                                                      layout.components, blocks, box.origin, result.data, box.size},
            64.0 * static_cast<double>(layout.sampleCount()) / static_cast<double>(box.sampleCount()));
  });
}

}  // namespace inventor_cuda::algorithms
