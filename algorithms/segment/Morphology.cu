#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "algorithms/core/Elements.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/segment/Morphology.h"

// Every step is a dilation, of packed bits or of keys that sort as the samples do. An erosion reverses the order. A
// mirrored sample is in the footprint anyway, so what lies beyond an edge is left out.
namespace inventor_cuda::algorithms {
namespace {

constexpr double radiusSlack = 1 + 2e-7;

template <class Unsigned>
struct GreyOrder {
  using Key = Unsigned;
  static constexpr int top = 8 * sizeof(Key) - 1;

  GreyOrder(ElementType type, bool erodes)
      : flip(static_cast<Key>((holds(type, -1) ? Key{1} << top : 0) ^ (erodes ? ~Key{} : 0))),
        magnitude(isInteger(type) ? 0 : static_cast<Key>(~Key{}) >> 1) {}

  /// NaN becomes the least key, which decodes to NaN again.
  PORTABLE Key encode(Key bits) const {
    constexpr auto infinity = static_cast<Key>(sizeof(Key) == 8 ? 0x7ff0000000000000 : 0x7f800000);
    return sizeof(Key) >= 4 && (bits & magnitude) > infinity ? 0 : turned(bits) ^ flip;
  }
  PORTABLE Key decode(Key key) const { return turned(key ^ flip); }
  /// The bits of a negative float rise as it falls.
  PORTABLE Key turned(Key bits) const { return sizeof(Key) >= 4 && bits >> top != 0 ? bits ^ magnitude : bits; }
  static PORTABLE Key combine(Key a, Key b) { return greaterOf(a, b); }

  /// The greatest key among an element and its neighbours up to `reach` samples along its row.
  PORTABLE Key widened(const Key* row, std::int64_t x, std::int64_t length, int reach, int components) const {
    Key best = encode(row[x]);
    NO_UNROLL
    for (int step = components; step <= reach * components; step += components)
      best =
          combine(best, combine(encode(row[x >= step ? x - step : x]), encode(row[x + step < length ? x + step : x])));
    return best;
  }

  Key flip;
  Key magnitude;
};

struct BitOrder {
  using Key = std::uint32_t;
  static constexpr int furthest = 31;

  static PORTABLE Key encode(Key bits) { return bits; }
  static PORTABLE Key decode(Key bits) { return bits; }
  static PORTABLE Key combine(Key a, Key b) { return a | b; }

  static PORTABLE Key widened(const Key* row, std::int64_t x, std::int64_t length, int reach, int /*components*/) {
    std::uint64_t up = std::uint64_t{row[x]} << 32 | (x > 0 ? row[x - 1] : 0);
    std::uint64_t down = std::uint64_t{x + 1 < length ? row[x + 1] : 0} << 32 | row[x];
    for (int done = 0; done < reach; done = 2 * done + 1) {
      const int step = lesserOf(done + 1, reach - done);
      up |= up << step;
      down |= down >> step;
    }
    return static_cast<Key>(up >> 32 | down);
  }
};

/// The CPU takes neighbouring elements together, for its vector units and its cache.
constexpr int hostLanes = 64;
#ifdef __CUDA_ARCH__
constexpr int mostLanes = 1;
#else
constexpr int mostLanes = hostLanes;
#endif

std::int64_t tasksFor(Stream stream, std::int64_t elements) {
  return divideRoundingUp<std::int64_t>(elements, stream.isHost() ? hostLanes : 1);
}

PORTABLE int lanesOf(std::int64_t task, std::int64_t elements) {
  return mostLanes == 1 ? 1 : static_cast<int>(lesserOf<std::int64_t>(elements - task * mostLanes, mostLanes));
}

/// The method of van Herk, Gil and Werman, for the 2 * reach + 1 results from `first` on. Their windows share one
/// sample, so each result combines a running maximum backwards from that sample and one forwards, whatever the reach.
template <class Order, class Index, class Key = typename Order::Key>
PORTABLE void slide(const Order order, const Key* __restrict__ from, Key* __restrict__ to, Index stride, int lanes,
                    Index first, Index length, Index reach) {
  const Index end = lesserOf(first + 2 * reach + 1, length);
  std::array<Key, mostLanes> best{};
  for (Index place = first + 2 * reach; place >= first; --place) {
    const Key* const read = from + clamped<Index>(place - reach, 0, length - 1) * stride;
    for (int lane = 0; lane < lanes; ++lane) best[lane] = Order::combine(best[lane], order.encode(read[lane]));
    for (int lane = 0; lane < (place < end ? lanes : 0); ++lane) to[place * stride + lane] = best[lane];
  }
  best = {};
  for (Index place = first; place < end; ++place) {
    const Key* const read = from + lesserOf(place + reach, length - 1) * stride;
    Key* const written = to + place * stride;
    for (int lane = 0; lane < lanes; ++lane) {
      best[lane] = Order::combine(best[lane], order.encode(read[lane]));
      written[lane] = order.decode(Order::combine(best[lane], written[lane]));
    }
  }
}

/// Along the middle axis of [outer][length][inner].
template <class Order>
struct SlideLines {
  PORTABLE void operator()(std::int64_t task, std::int64_t block, std::int64_t outer) const {
    const std::int64_t start = outer * length * inner + task * mostLanes;
    slide(order, from + start, to + start, inner, lanesOf(task, inner), block * (2 * reach + 1), length, reach);
  }

  Order order;
  const typename Order::Key* from;
  typename Order::Key* to;
  std::int64_t inner;
  std::int64_t length;
  std::int64_t reach;
};

#ifdef __CUDACC__
constexpr int rowTile = 2048;

/// Along x a warp's accesses would lie far apart, so a block works in shared memory: on several rows, or on a part of
/// one.
template <class Order>
__global__ void __launch_bounds__(threadsPerBlock)
    slideRowsKernel(uint3 offset, const __grid_constant__ SlideLines<Order> lines, std::int64_t rows, int rowsPerBlock,
                    int partLength) {
  __shared__ typename Order::Key source[rowTile];
  __shared__ typename Order::Key result[rowTile];
  const auto reach = static_cast<int>(lines.reach);
  const std::int64_t firstRow = std::int64_t{offset.x + blockIdx.x} * rowsPerBlock;
  const std::int64_t kept = std::int64_t{offset.y + blockIdx.y} * partLength;
  const std::int64_t first = greaterOf<std::int64_t>(kept - reach, 0);
  const auto length = static_cast<int>(lesserOf(kept + partLength + reach, lines.length) - first);
  const auto rowCount = static_cast<int>(lesserOf<std::int64_t>(rows - firstRow, rowsPerBlock));
  const std::int64_t start = firstRow * lines.length + first;
  UNROLL
  for (int round = 0; round < rowTile / threadsPerBlock; ++round) {
    const int index = round * threadsPerBlock + threadIdx.x;
    if (index < rowCount * length) source[index] = lines.from[start + index];
  }
  __syncthreads();
  const int blocks = divideRoundingUp(length, 2 * reach + 1);
  for (int task = threadIdx.x; task < rowCount * blocks; task += threadsPerBlock) {
    const int row = task / blocks * length;
    slide(lines.order, source + row, result + row, 1, 1, task % blocks * (2 * reach + 1), length, reach);
  }
  __syncthreads();
  const auto skipped = static_cast<int>(kept - first);
  const int end = lesserOf(skipped + partLength, length) * rowCount;
  for (int index = skipped + threadIdx.x; index < end; index += threadsPerBlock)
    lines.to[start + index] = result[index];
}
#endif

template <class Order>
void slideLines(Stream stream, const SlideLines<Order>& lines, std::int64_t outer) {
#ifdef __CUDACC__
  const bool isShort = lines.length <= rowTile;
  if (!stream.isHost() && lines.inner == 1 && (isShort || 4 * lines.reach <= rowTile)) {
    const auto rowsPerBlock = static_cast<int>(isShort ? rowTile / lines.length : 1);
    const std::int64_t part = isShort ? lines.length : rowTile - 2 * lines.reach;
    const dim3 blocks(divideRoundingUp<std::int64_t>(outer, rowsPerBlock), divideRoundingUp(lines.length, part));
    return launchInPieces(stream, slideRowsKernel<Order>, blocks, threadsPerBlock, 0, 64.0 * rowTile, lines, outer,
                          rowsPerBlock, static_cast<int>(part));
  }
#endif
  const std::int64_t window = 2 * lines.reach + 1;
  forEach(stream, {tasksFor(stream, lines.inner), divideRoundingUp(lines.length, window), outer}, lines,
          64.0 * static_cast<double>(window));
}

/// A ball is a set of rows along x. The longest are gathered first, and the result is widened before shorter rows join.
template <class Order>
struct GatherRows {
  using Key = typename Order::Key;

  PORTABLE void operator()(std::int64_t task, std::int64_t y, std::int64_t z) const {
    const int lanes = lanesOf(task, size[0]);
    const std::int64_t x = task * mostLanes;
    const std::int64_t row = (z * size[1] + y) * size[0];
    std::array<Key, mostLanes> best{};
    for (int lane = 0; lane < lanes; ++lane)
      best[lane] = order.widened(gathered + row, x + lane, size[0], reach, components);
    const Key* const own = source + row + x;
    const std::int64_t slice = size[0] * size[1];
    const auto cut = [](std::int64_t samples) { return static_cast<int>(lesserOf<std::int64_t>(samples, INT32_MAX)); };
    const std::array<int, 4> room{cut(y), cut(size[1] - 1 - y), cut(z), cut(size[2] - 1 - z)};
    for (int index = 0; index < rowCount; ++index) {
      const auto [alongY, alongZ] = rows[index];
      const std::int64_t lowY = -lesserOf(alongY, room[0]) * size[0];
      const std::int64_t highY = lesserOf(alongY, room[1]) * size[0];
      const Key* const low = own - lesserOf(alongZ, room[2]) * slice;
      const Key* const high = own + lesserOf(alongZ, room[3]) * slice;
      for (int lane = 0; lane < lanes; ++lane) {
        const Key below = Order::combine(order.encode(low[lowY + lane]), order.encode(low[highY + lane]));
        const Key above = Order::combine(order.encode(high[lowY + lane]), order.encode(high[highY + lane]));
        best[lane] = Order::combine(best[lane], Order::combine(below, above));
      }
    }
    for (int lane = 0; lane < lanes; ++lane) to[row + x + lane] = order.decode(best[lane]);
  }

  Order order;
  const Key* source;
  const Key* gathered;
  Key* to;
  Dimensions size;  ///< In elements.
  int components;
  int reach;
  const std::array<int, 2>* rows;  ///< The y and z offsets of the rows. Each stands for its mirror images too.
  int rowCount;
};

/// Slides along `axis`, or gathers rows if `axis` is -1.
struct DilationPass {
  int axis = -1;
  std::int64_t reach = 0;
  const std::array<int, 2>* rows = nullptr;
  int rowCount = 0;
};

std::vector<DilationPass> passesOfBall(Stream stream, const Footprint& ball, const Dimensions& size,
                                       MorphologyWorkspace& workspace) {
  const auto shareOf = [&](int axis, int offset) {
    return offset == 0 ? 0 : std::pow(offset / (ball.radius[axis] * radiusSlack), 2);
  };
  std::map<std::int64_t, std::vector<std::array<int, 2>>, std::greater<>> byReach;
  for (int z = 0; z <= ball.reachAlong(2, size[2]); ++z) {
    for (int y = 0; y <= ball.reachAlong(1, size[1]) && shareOf(1, y) + shareOf(2, z) <= 1; ++y) {
      const Footprint row{true, {ball.radius[0] * std::sqrt(greaterOf(1 - shareOf(1, y) - shareOf(2, z), 0.0)), 0, 0}};
      byReach[row.reachAlong(0, size[0])].push_back({y, z});
    }
  }
  std::vector<std::array<int, 2>> rows;
  for (const auto& [reach, own] : byReach) rows.insert(rows.end(), own.begin(), own.end());
  if (rows != workspace.uploadedRows) {
    const std::size_t bytes = std::span(rows).size_bytes();
    stream.upload(workspace.rows.reserve(stream.context(), bytes), rows.data(), bytes);
    workspace.uploadedRows = std::move(rows);
  }
  std::vector<DilationPass> passes;
  const auto* next = static_cast<const std::array<int, 2>*>(workspace.rows.data());
  std::int64_t left = byReach.begin()->first;
  for (const auto& [reach, own] : byReach) {
    passes.push_back({-1, left - reach, next, static_cast<int>(own.size())});
    next += own.size();
    left = reach;
  }
  if (left > 0) passes.push_back({0, left});
  return passes;
}

std::vector<DilationPass> passesOfBox(const Footprint& box, const Dimensions& size) {
  std::vector<DilationPass> passes;
  for (int axis = 0; axis < 3; ++axis) {
    if (const std::int64_t reach = box.reachAlong(axis, size[axis]); reach > 0) passes.push_back({axis, reach});
  }
  return passes.empty() ? std::vector{DilationPass()} : passes;
}

/// Splits long passes along x, because widening packed bits can see only the neighbouring words.
std::vector<DilationPass> forBits(const std::vector<DilationPass>& passes) {
  std::vector<DilationPass> split;
  for (DilationPass pass : passes) {
    if (pass.axis == 0) pass.axis = -1;
    for (; pass.axis < 0 && pass.reach > BitOrder::furthest; pass.reach -= BitOrder::furthest)
      split.push_back({-1, BitOrder::furthest});
    split.push_back(pass);
  }
  return split;
}

template <class Order>
void dilate(Stream stream, const Order& order, const std::vector<DilationPass>& passes, const Dimensions& size,
            int components, const void* source, void* result, void* spare) {
  using Key = typename Order::Key;
  const Dimensions elements{size[0] * components, size[1], size[2]};
  const auto* from = static_cast<const Key*>(source);
  for (std::size_t left = passes.size(); const DilationPass& pass : passes) {
    auto* const to = static_cast<Key*>(left-- % 2 == 1 ? result : spare);
    if (pass.axis < 0) {
      forEach(stream, {tasksFor(stream, elements[0]), size[1], size[2]},
              GatherRows<Order>{order, static_cast<const Key*>(source), from, to, elements, components,
                                static_cast<int>(pass.reach), pass.rows, pass.rowCount},
              64.0 * static_cast<double>(pass.rowCount + pass.reach + 1));
    } else {
      std::int64_t inner = components;
      std::int64_t outer = 1;
      for (int axis = 0; axis < 3; ++axis) (axis < pass.axis ? inner : outer) *= axis == pass.axis ? 1 : size[axis];
      slideLines(stream, SlideLines<Order>{order, from, to, inner, size[pass.axis], pass.reach}, outer);
    }
    from = to;
  }
}

/// Whether each step of an operation erodes.
std::vector<bool> erosionsOf(MorphologyOperation operation) {
  const bool erodesFirst = static_cast<int>(operation) % 2 == 0;
  return operation <= MorphologyOperation::DILATE ? std::vector<bool>{erodesFirst}
                                                  : std::vector<bool>{erodesFirst, !erodesFirst};
}

void transformBits(Stream stream, MorphologyOperation operation, const std::vector<DilationPass>& passes,
                   std::array<BitMask, 3>& bits) {
  const BitGrid grid = bits[0].grid();
  bits[1].reset(stream, grid.size);
  bits[2].reset(stream, grid.size);
  for (const bool erodes : erosionsOf(operation)) {
    if (erodes) bits[0].invert(stream);
    dilate(stream, BitOrder(), passes, {grid.pitch, grid.size[1] + 1, grid.size[2]}, 1, bits[0].grid().words,
           bits[1].grid().words, bits[2].grid().words);
    std::swap(bits[0], bits[1]);
    if (erodes) bits[0].invert(stream);
  }
}

void transformGrey(Stream stream, MorphologyOperation operation, const std::vector<DilationPass>& passes,
                   const ConstArrayView& source, void* result, std::array<Buffer, 2>& arrays) {
  const Layout& layout = source.layout;
  const std::vector<bool> erosions = erosionsOf(operation);
  void* const spare = arrays[0].reserve(stream.context(), layout.byteCount());
  const void* from = source.data;
  for (std::size_t left = erosions.size(); const bool erodes : erosions) {
    void* const to = --left == 0 ? result : arrays[1].reserve(stream.context(), layout.byteCount());
    const auto dilateAs = [&](auto key) {
      dilate(stream, GreyOrder<decltype(key)>(layout.type, erodes), passes, layout.dimensions, layout.components, from,
             to, spare);
    };
    switch (sizeOf(layout.type)) {
      case 1: dilateAs(std::uint8_t{}); break;
      case 2: dilateAs(std::uint16_t{}); break;
      case 4: dilateAs(std::uint32_t{}); break;
      default: dilateAs(std::uint64_t{});
    }
    from = to;
  }
}

/// The difference of the source and its opening or its closing, which is never negative.
struct TakeHat {
  PORTABLE void operator()(std::int64_t index) const {
    visitType(source.type, [&](auto tag) {
      using T = typename decltype(tag)::Type;
      if constexpr (!isComplexValue<T>) {
        T& other = static_cast<T*>(result)[index];
        other = convert<T>(std::abs(static_cast<RealFor<T>>(source.at(tag, index)) - static_cast<RealFor<T>>(other)));
      }
    });
  }

  ElementReader source;
  void* result;
};

}  // namespace

std::int64_t Footprint::reachAlong(int axis, std::int64_t length) const {
  return static_cast<std::int64_t>(lesserOf(radius[axis] * radiusSlack, static_cast<double>(length - 1)));
}

std::size_t morphologyWorkBytes(const Layout& layout, MorphologyOperation operation) {
  return erosionsOf(operation).size() * layout.byteCount() + 3 * BitGrid(layout.dimensions).byteCount();
}

void morphology(Stream stream, MorphologyOperation operation, const Footprint& footprint, const ConstArrayView& source,
                const ArrayView& result, MorphologyWorkspace& workspace) {
  const Layout& layout = source.layout;
  if (layout.sampleCount() == 0) return;
  const std::vector<DilationPass> passes = footprint.isBall
                                               ? passesOfBall(stream, footprint, layout.dimensions, workspace)
                                               : passesOfBox(footprint, layout.dimensions);
  std::optional<std::uint8_t> value;
  if (layout.type == ElementType::UINT8 && layout.components == 1) {
    workspace.bits[0].pack(stream, source);
    value = workspace.bits[0].onlyValue(stream);
  }
  if (value) {
    transformBits(stream, operation, forBits(passes), workspace.bits);
    workspace.bits[0].unpack(stream, result, *value);
  } else {
    transformGrey(stream, operation, passes, source, result.data, workspace.arrays);
  }
  if (operation >= MorphologyOperation::TOP_HAT)
    forEachIndex(stream, layout.elementCount(), TakeHat{ElementReader(source), result.data});
}

}  // namespace inventor_cuda::algorithms
