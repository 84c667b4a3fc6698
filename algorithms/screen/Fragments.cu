#include <span>

#include "algorithms/core/ForEach.h"
#include "algorithms/fill/Fill.h"
#include "algorithms/screen/Fragments.h"

namespace inventor_cuda::algorithms {
namespace {

PORTABLE LayerPixel layerPixelOf(Fragments::Word word) {
  if (word == Fragments::none || (word & Fragments::shaded) == 0) return {static_cast<std::uint32_t>(depthSteps), 0};
  return {static_cast<std::uint32_t>(Fragments::depthOf(word) * depthSteps), static_cast<std::uint32_t>(word)};
}

struct CopyFragment {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t /*z*/) const {
    layer.store(static_cast<int>(x), static_cast<int>(y), layerPixelOf(words[y * layer.width + x]));
  }

  const Fragments::Word* words;
  Layer layer;
};

struct LimitDepths {
  PORTABLE void operator()(std::int64_t column, std::int64_t row, std::int64_t /*z*/) const {
    const int left = region.x + static_cast<int>(column) * region.stride;
    const int bottom = region.y + static_cast<int>(row) * region.stride;
    std::uint32_t least = ~0U;
    std::uint32_t most = 0;
    for (int y = bottom; y < lesserOf(bottom + region.stride, region.y + region.height); ++y) {
      for (int x = left; x < lesserOf(left + region.stride, region.x + region.width); ++x) {
        NO_UNROLL
        for (int sample = 0; sample < fragments.samples; ++sample) {
          const std::uint32_t depth = layerPixelOf(fragments.at(x, y, sample)).first;
          least = lesserOf(least, depth);
          most = greaterOf(most, depth);
        }
      }
    }
    const LayerPixel known = layer.load(static_cast<int>(column), static_cast<int>(row));
    layer.store(static_cast<int>(column), static_cast<int>(row),
                {lesserOf(known.first, least), lesserOf(known.second, most)});
  }

  Fragments fragments;
  ScreenRegion region;
  Layer layer;
};

}  // namespace

void clear(Stream stream, const Fragments& fragments) {
  const std::span all(fragments.words, fragments.count());
  fill(stream, {reinterpret_cast<std::byte*>(all.data()), static_cast<std::int64_t>(all.size_bytes())},
       std::as_bytes(std::span(&Fragments::none, 1)));
}

void copyToLayer(Stream stream, const Fragments& fragments, Destination layer) {
  const int columns = fragments.width * lesserOf(fragments.samples, 2);
  const auto rows = static_cast<int>(fragments.count() / columns);
  forEach(stream, {columns, rows, 1}, CopyFragment{fragments.words, {layer, columns, rows}});
}

void limitDepths(Stream stream, const Fragments& fragments, const ScreenRegion& region, Destination layer) {
  forEach(stream, {region.columns(), region.rows(), 1},
          LimitDepths{fragments, region, {layer, region.columns(), region.rows()}});
}

}  // namespace inventor_cuda::algorithms
