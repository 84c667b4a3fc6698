#include "algorithms/core/ForEach.h"
#include "algorithms/volume/EmptySpace.h"

namespace inventor_cuda::algorithms {
namespace {

/// Longer leaps would save a ray little, and cost every brick a longer search.
constexpr int widestClearance = 12;

struct MarkVisible {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    // Interpolation reaches into the next brick along each axis.
    LevelRange range;
    UNROLL
    for (int corner = 0; corner < 8; ++corner) {
      const LevelRange part = ranges[grid.indexOf(lesserOf(x + (corner & 1), grid.count[0] - 1),
                                                  lesserOf(y + (corner >> 1 & 1), grid.count[1] - 1),
                                                  lesserOf(z + (corner >> 2), grid.count[2] - 1))];
      range.include(part.least, part.most);
    }
    peaks[grid.indexOf(x, y, z)] = range.most;
    clearances[grid.indexOf(x, y, z)] = table.showsAny(range.least, range.most) ? 0 : widestClearance;
  }

  BrickGrid grid;
  const LevelRange* ranges;
  TransferTable table;
  float* peaks;
  std::uint8_t* clearances;
};

/// The chessboard distance to a visible brick can be found one axis at a time.
template <int axis>
struct Spread {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    const std::int64_t brick = grid.indexOf(x, y, z);
    const std::int64_t place = Dimensions{x, y, z}[axis];
    const std::int64_t stride = Dimensions{1, grid.count[0], grid.count[0] * grid.count[1]}[axis];
    int nearest = from[brick];
    for (int away = 1; away < nearest; ++away) {
      const int before = place >= away ? from[brick - away * stride] : nearest;
      const int after = place + away < grid.count[axis] ? from[brick + away * stride] : nearest;
      nearest = lesserOf(nearest, greaterOf(away, lesserOf(before, after)));
    }
    to[brick] = static_cast<std::uint8_t>(nearest);
  }

  BrickGrid grid;
  const std::uint8_t* from;
  std::uint8_t* to;
};

}  // namespace

void EmptySpace::find(Stream stream, const Levels& levels, const TransferTable& table) {
  const BrickGrid& grid = levels.grid();
  auto* const peaks = peaks_.reserveFor<float>(stream.context(), grid.total());
  auto* const clearances = clearances_.reserveFor<std::uint8_t>(stream.context(), grid.total());
  auto* const scratch = scratch_.reserveFor<std::uint8_t>(stream.context(), grid.total());
  forEach(stream, grid.count, MarkVisible{grid, levels.ranges(), table, peaks, scratch});
  forEach(stream, grid.count, Spread<0>{grid, scratch, clearances});
  forEach(stream, grid.count, Spread<1>{grid, clearances, scratch});
  forEach(stream, grid.count, Spread<2>{grid, scratch, clearances});
  map_ = {grid, peaks, clearances};
}

}  // namespace inventor_cuda::algorithms
