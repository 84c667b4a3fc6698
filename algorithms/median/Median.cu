#include "algorithms/core/ForEach.h"
#include "algorithms/median/Median.h"
#include "algorithms/median/Selection.h"

namespace inventor_cuda::algorithms {
namespace {

/// Each call writes a few rows, so that a GPU has their loads in flight together.
template <class T>
struct PadKeys {
  static constexpr int rowsPerCall = 8;

  PORTABLE void operator()(std::int64_t element, std::int64_t rowGroup, std::int64_t z) const {
    const std::int64_t x = components == 1 ? element : element / components;
    const std::int64_t fromX = resolve(x - window[0] / 2, size[0], boundary);
    const std::int64_t fromZ = resolve(z - window[2] / 2, size[2], boundary);
    const std::int64_t column = (fromZ * size[1] * size[0] + fromX - x) * components + element;
    const std::int64_t y = rowGroup * rowsPerCall;
    std::array<T, rowsPerCall> values;
    UNROLL
    for (int row = 0; row < rowsPerCall; ++row) {
      const std::int64_t fromY = y + row < padded[1] ? resolve(y + row - window[1] / 2, size[1], boundary) : -1;
      values[row] = fromX < 0 || fromY < 0 || fromZ < 0 ? T{0} : source[column + fromY * size[0] * components];
    }
    UNROLL
    for (int row = 0; row < rowsPerCall; ++row) {
      if (y + row < padded[1]) keys[(z * padded[1] + y + row) * padded[0] + element] = toKey(values[row]);
    }
  }

  const T* source;
  KeyOf<T>* keys;
  Dimensions size;
  Dimensions padded;  ///< With x in elements.
  Dimensions window;
  int components;
  Boundary boundary;
};

template <class Key, int layerCount>
void selectInLayers(Stream stream, const MedianGrid<Key>& grid, int axis) {
  const LayeredMedian<Key, layerCount> operation(grid, axis);
  forEach(stream, operation.tasks(), operation);
}

template <class Key>
void select(Stream stream, const MedianGrid<Key>& grid) {
  const std::int64_t count = grid.windowCount();
  const int lastAxis = grid.window[2] > 1 ? 2 : 1;
  if (grid.window[lastAxis] == 3 && count == 27) return selectInLayers<Key, 9>(stream, grid, lastAxis);
  if (grid.window[lastAxis] == 3 && count == 9) return selectInLayers<Key, 3>(stream, grid, lastAxis);
  if (count <= 9) return forEach(stream, grid.size, SmallMedian<Key, 9>(grid));
  if (count <= 25) return forEach(stream, grid.size, SmallMedian<Key, 25>(grid));
  if (count <= 49) return forEach(stream, grid.size, SmallMedian<Key, 49>(grid));
#ifdef __CUDACC__
  // A GPU's thread has the registers for 9 x 9 and 5 x 5 x 5.
  if constexpr (sizeof(Key) == 4) {
    if (!stream.isHost() && count <= 81) return detail::forEachOnCuda(stream, grid.size, SmallMedian<Key, 81>(grid));
    if (!stream.isHost() && count <= 125) return detail::forEachOnCuda(stream, grid.size, SmallMedian<Key, 125>(grid));
  }
#endif
  forEach(stream, grid.size, WideMedian<Key>{grid});
}

}  // namespace

void median(Stream stream, const ConstArrayView& source, const ArrayView& result, const Dimensions& window,
            Boundary boundary, Buffer& scratch) {
  if (source.layout.sampleCount() == 0) return;
  const Dimensions& size = source.layout.dimensions;
  const int components = source.layout.components;
  Dimensions padded{};
  for (int axis = 0; axis < 3; ++axis) {
    padded[axis] = (size[axis] + window[axis] - 1) * (axis == 0 ? components : 1);
  }
  visitRealType(source.layout.type, [&](auto tag) {
    using T = typename decltype(tag)::Type;
    auto* const keys = scratch.reserveFor<KeyOf<T>>(stream.context(), padded[0] * padded[1] * padded[2]);
    forEach(stream, {padded[0], divideRoundingUp<std::int64_t>(padded[1], PadKeys<T>::rowsPerCall), padded[2]},
            PadKeys<T>{static_cast<const T*>(source.data), keys, size, padded, window, components, boundary});
    select(stream, MedianGrid<KeyOf<T>>{keys,
                                        {result.data, result.layout.type},
                                        {size[0] * components, size[1], size[2]},
                                        {components, padded[0], padded[0] * padded[1]},
                                        window});
  });
}

}  // namespace inventor_cuda::algorithms
