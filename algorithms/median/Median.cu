#include "algorithms/core/ForEach.h"
#include "algorithms/extract/BoxCopy.h"
#include "algorithms/median/Counting.h"
#include "algorithms/median/Median.h"
#include "algorithms/median/Selection.h"
#include "algorithms/median/TiledMedian.h"

namespace inventor_cuda::algorithms {
namespace {

struct ToKey {
  template <class T>
  PORTABLE KeyOf<T> operator()(T value) const {
    return toKey(value);
  }
};

template <class Key, int layerCount>
void selectInLayers(Stream stream, const MedianGrid<Key>& grid, int axis) {
  const LayeredMedian<Key, layerCount> operation(grid, axis);
  forEach(stream, operation.tasks(), operation, operation.runLength * layerCount * 32);
}

template <class Key>
void select(Stream stream, const MedianGrid<Key>& grid) {
  if constexpr (sizeof(Key) == 4) {
    if (stream.isHost() && sizeOf(grid.result.type) <= 2 && grid.windowCount() > 49) return countOnHost({grid, true});
    if (selectInTiles(stream, grid)) return;
  }
  const std::int64_t count = grid.windowCount();
  const int lastAxis = grid.window[2] > 1 ? 2 : 1;
  if (grid.window[lastAxis] == 3 && count == 27) return selectInLayers<Key, 9>(stream, grid, lastAxis);
  if (grid.window[lastAxis] == 3 && count == 9) return selectInLayers<Key, 3>(stream, grid, lastAxis);
  if (count <= 9) return forEach(stream, grid.size, SmallMedian<Key, 9>(grid));
  if (count <= 25) return forEach(stream, grid.size, SmallMedian<Key, 25>(grid));
  if (count <= 49) return forEach(stream, grid.size, SmallMedian<Key, 49>(grid));
#ifdef __CUDACC__
  // A GPU's thread has the registers for larger boxes.
  if constexpr (sizeof(Key) == 4) {
    if (!stream.isHost() && count <= 81) return detail::forEachOnCuda(stream, grid.size, SmallMedian<Key, 81>(grid));
    if (!stream.isHost() && count <= 125) return detail::forEachOnCuda(stream, grid.size, SmallMedian<Key, 125>(grid));
    if (!stream.isHost() && sizeOf(grid.result.type) <= 2) return countOnCuda(stream, {grid, false});
  }
#endif
  // At worst, WideMedian makes one pass over the window for each bit of a key.
  forEach(stream, grid.size, WideMedian<Key>{grid}, static_cast<double>(count) * 8 * 8 * sizeof(Key));
}

}  // namespace

void median(Stream stream, const ConstArrayView& source, const ArrayView& result, const Dimensions& window,
            Boundary boundary, Buffer& scratch) {
  if (source.layout.sampleCount() == 0) return;
  const Dimensions& size = source.layout.dimensions;
  const int components = source.layout.components;
  SampledBox padded{size, {}, {}, {1, 1, 1}, components, boundary};
  for (int axis = 0; axis < 3; ++axis) {
    padded.size[axis] = size[axis] + window[axis] - 1;
    padded.origin[axis] = -(window[axis] / 2);
  }
  const std::int64_t pitch = padded.size[0] * components;
  visitRealType(source.layout.type, [&](auto tag) {
    using T = typename decltype(tag)::Type;
    auto* const keys = scratch.reserveFor<KeyOf<T>>(stream.context(), pitch * padded.size[1] * padded.size[2]);
    copyBox<ToKey>(stream, static_cast<const T*>(source.data), keys, padded);
    select(stream, MedianGrid<KeyOf<T>>{keys,
                                        {result.data, result.layout.type},
                                        {size[0] * components, size[1], size[2]},
                                        {components, pitch, pitch * padded.size[1]},
                                        window});
  });
}

}  // namespace inventor_cuda::algorithms
