#include "algorithms/core/ForEach.h"
#include "algorithms/median/TiledMedian.h"

namespace inventor_cuda::algorithms {
namespace {

template <class Window, class Tile>
bool tryTiles(Stream stream, const MedianGrid<std::int32_t>& grid) {
  const TiledMedian<std::int32_t, Window, Tile> operation(grid);
  if (operation.fits()) forEach(stream, operation.tasks(), operation, 128.0 * static_cast<double>(grid.windowCount()));
  return operation.fits();
}

}  // namespace

bool selectInTiles(Stream stream, const MedianGrid<std::int32_t>& grid) {
  // Larger tiles would share more, but a GPU's thread has no registers for them.
  using Flat = Brick<2, 4, 1>;
  return tryTiles<Brick<5, 5, 1>, Flat>(stream, grid) || tryTiles<Brick<7, 7, 1>, Flat>(stream, grid) ||
         tryTiles<Brick<9, 9, 1>, Flat>(stream, grid) || tryTiles<Brick<11, 11, 1>, Flat>(stream, grid) ||
         tryTiles<Brick<5, 5, 5>, Brick<2, 2, 2>>(stream, grid);
}

}  // namespace inventor_cuda::algorithms
