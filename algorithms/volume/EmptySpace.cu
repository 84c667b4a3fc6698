#include "algorithms/core/ForEach.h"
#include "algorithms/volume/EmptySpace.h"

namespace inventor_cuda::algorithms {
namespace {

/// Longer leaps would save a ray little, and cost every cell a longer search.
constexpr int widestClearance = 12;

struct MarkVisible {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    // Interpolation reaches into the next cell along each axis.
    LevelRange range;
    UNROLL
    for (int corner = 0; corner < 8; ++corner) {
      const LevelRange part = ranges[grid.indexOf(lesserOf(x + (corner & 1), grid.count[0] - 1),
                                                  lesserOf(y + (corner >> 1 & 1), grid.count[1] - 1),
                                                  lesserOf(z + (corner >> 2), grid.count[2] - 1))];
      range.include(part.least, part.most);
    }
    range = {range.least * rescaling.gain + rescaling.bias, range.most * rescaling.gain + rescaling.bias};
    peaks[grid.indexOf(x, y, z)] = range.most;
    clearances[grid.indexOf(x, y, z)] = table.showsAny(range.least, range.most) ? 0 : widestClearance;
  }

  CellGrid grid;
  const LevelRange* ranges;
  Rescaling rescaling;
  TransferTable table;
  float* peaks;
  std::uint8_t* clearances;
};

/// The chessboard distance to a visible cell can be found one axis at a time.
template <int axis>
struct Spread {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    const std::int64_t cell = grid.indexOf(x, y, z);
    const std::int64_t place = Dimensions{x, y, z}[axis];
    const std::int64_t stride = Dimensions{1, grid.count[0], grid.count[0] * grid.count[1]}[axis];
    int nearest = from[cell];
    for (int away = 1; away < nearest; ++away) {
      const int before = place >= away ? from[cell - away * stride] : nearest;
      const int after = place + away < grid.count[axis] ? from[cell + away * stride] : nearest;
      nearest = lesserOf(nearest, greaterOf(away, lesserOf(before, after)));
    }
    to[cell] = static_cast<std::uint8_t>(nearest);
  }

  CellGrid grid;
  const std::uint8_t* from;
  std::uint8_t* to;
};

}  // namespace

void EmptySpace::find(Stream stream, const VolumeTexture& levels, Rescaling rescaling, const TransferTable& table) {
  const CellGrid& grid = levels.grid();
  auto* const peaks = peaks_.reserveFor<float>(stream.context(), grid.total());
  auto* const clearances = clearances_.reserveFor<std::uint8_t>(stream.context(), grid.total());
  auto* const scratch = scratch_.reserveFor<std::uint8_t>(stream.context(), grid.total());
  forEach(stream, grid.count, MarkVisible{grid, levels.ranges(), rescaling, table, peaks, scratch});
  forEach(stream, grid.count, Spread<0>{grid, scratch, clearances});
  forEach(stream, grid.count, Spread<1>{grid, clearances, scratch});
  forEach(stream, grid.count, Spread<2>{grid, scratch, clearances});
  map_ = {grid, peaks, clearances};
}

}  // namespace inventor_cuda::algorithms
