// Colours the picture of the plane that Cut.cpp has placed.

#include "algorithms/color/SampleColors.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/slice/Cut.h"

namespace inventor_cuda::algorithms {
namespace {

struct Paint {
  struct Neighbours {
    std::int64_t first;
    float weight;  ///< Of the second.
  };

  PORTABLE Neighbours neighboursAt(float place, int axis) const {
    const float inside = clamped(place, 0.0F, static_cast<float>(size[axis] - 1));
    const float first = std::floor(isLinear ? inside : inside + 0.5F);
    return {lesserOf(static_cast<std::int64_t>(first), size[axis] - 1), isLinear ? inside - first : 0};
  }

  PORTABLE void operator()(std::int64_t column, std::int64_t row, std::int64_t /*z*/) const {
    const Float3 place = first + perColumn * static_cast<float>(column) + perRow * static_cast<float>(row);
    const Neighbours x = neighboursAt(place.x, 0);
    const Neighbours y = neighboursAt(place.y, 1);
    const Neighbours z = neighboursAt(place.z, 2);
    if (colors.kind == Colors::Kind::LABELS) {
      const std::int64_t label = labelAt(colors.values, (z.first * size[1] + y.first) * size[0] + x.first);
      return storeColor(picture, row * width + column, column, row, colors.ofLabel(label));
    }
    const auto levelOf = [&](int component) {
      // A sample of no weight is not read: it may be NaN, or beyond the edge.
      const auto mix = [](const Neighbours& pair, const auto& at) {
        const float below = at(pair.first);
        return pair.weight > 0 ? below * (1 - pair.weight) + at(pair.first + 1) * pair.weight : below;
      };
      return mix(z, [&](std::int64_t k) {
        return mix(y, [&](std::int64_t j) {
          return mix(x, [&](std::int64_t i) { return colors.level((k * size[1] + j) * size[0] + i, component); });
        });
      });
    };
    // Each inlined read has code for every type, so the further components share one copy of the eight.
    const float firstLevel = levelOf(0);
    Float3 further{};
    NO_UNROLL
    for (int component = colors.components - 1; component > 0; --component)
      further = {levelOf(component), further.x, further.y};
    const std::array levels{firstLevel, further.x, further.y, further.z};
    storeColor(picture, row * width + column, column, row, colors.of([&](int component) { return levels[component]; }));
  }

  SampleColors colors;
  Dimensions size;
  Float3 first;
  Float3 perColumn;
  Float3 perRow;
  bool isLinear;
  std::int64_t width;
  Destination picture;
};

}  // namespace

void Cut::paint(Stream stream, const ConstArrayView& volume, const Colors& colors, Destination picture) const {
  const double texel = 1 / static_cast<double>(fineness_);
  const double start = texel / 2 - 0.5;
  const Double3 first = pointAt(start, start);
  forEach(stream, {width(), height(), 1},
          Paint{{volume, colors},
                size_,
                first.as<float>(),
                (pointAt(start + texel, start) - first).as<float>(),
                (pointAt(start, start + texel) - first).as<float>(),
                isLinear_,
                width(),
                picture});
}

}  // namespace inventor_cuda::algorithms
