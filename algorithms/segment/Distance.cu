#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "algorithms/core/ForEach.h"
#include "algorithms/segment/Distance.h"

// Between passes a sample holds its squared distance in units of the shortest step, negated outside the mask.
namespace inventor_cuda::algorithms {
namespace {

/// Where samples differ from the one before them along x.
struct Changes {
  PORTABLE std::uint32_t in(std::int64_t word, std::int64_t y, std::int64_t z) const {
    const std::uint32_t* const bits = grid.words + grid.wordAt(32 * word, y, z);
    return (bits[0] ^ (bits[0] << 1 | (word > 0 ? bits[-1] >> 31 : bits[0] & 1))) & grid.validBits(word);
  }
  /// The x of the nearest change in the words before or after `word`, or -1. The threads of a warp write side by side.
  PORTABLE std::int64_t& nearest(bool isAfter, std::int64_t word, std::int64_t y, std::int64_t z) const {
    return places[((2 * word + (isAfter ? 1 : 0)) * grid.size[2] + z) * grid.size[1] + y];
  }

  BitGrid grid;
  std::int64_t* places;
};

struct FindChanges {
  PORTABLE void operator()(std::int64_t y, std::int64_t z, std::int64_t isAfter) const {
    std::int64_t nearest = -1;
    for (std::int64_t step = 0; step < changes.grid.pitch; ++step) {
      const std::int64_t word = isAfter ? changes.grid.pitch - 1 - step : step;
      changes.nearest(isAfter, word, y, z) = nearest;
      if (const std::uint32_t bits = changes.in(word, y, z); bits != 0)
        nearest = 32 * word + (isAfter ? lowestBit(bits) : highestBit(bits));
    }
  }

  Changes changes;
};

/// `unit` is 0 unless this axis is the last.
PORTABLE float finished(float square, float unit) { return unit > 0 ? std::sqrt(square) * unit : square; }

struct DistanceAlongX {
  struct Near {
    std::uint32_t bits;
    std::int64_t before;
    std::int64_t after;
  };

  PORTABLE void operator()(std::int64_t four, std::int64_t y, std::int64_t z) const {
    const BitGrid& grid = changes.grid;
    const std::int64_t x = 4 * four;
    const std::int64_t word = grid.wordAt(x, y, z);
    const std::uint32_t inside = grid.words[word] >> (x & 31) & 15;
    Four<float> squares{};
    if (inside != 0 || isSigned) {
      const Near near{changes.in(x >> 5, y, z), changes.nearest(false, x >> 5, y, z),
                      changes.nearest(true, x >> 5, y, z)};
      UNROLL
      for (int index = 0; index < 4; ++index) {
        const float sign = (inside >> index & 1) != 0 ? 1.0F : -1.0F;
        if (sign > 0 || isSigned) squares.at[index] = sign * finished(squareAt(near, x + index), unit);
      }
    }
    squares.storeAt(result + grid.sampleAt(x, y, z), grid.size[0] - x);
  }

  PORTABLE float squareAt(const Near& near, std::int64_t x) const {
    const auto bit = static_cast<int>(x & 31);
    const std::uint32_t upTo = near.bits << (31 - bit);
    const std::uint32_t beyond = near.bits >> bit >> 1;
    const auto gap = [&](std::int64_t found, std::int64_t length) {
      return found < 0 ? INFINITY : static_cast<float>(length);
    };
    const float back = upTo != 0 ? static_cast<float>(32 - highestBit(upTo)) : gap(near.before, x - near.before + 1);
    const float ahead = beyond != 0 ? static_cast<float>(lowestBit(beyond) + 1) : gap(near.after, near.after - x);
    const float steps = lesserOf(back, ahead);
    return weight * (steps * steps);
  }

  Changes changes;
  bool isSigned;
  float weight;
  float unit;
  float* result;
};

struct alignas(8) Parabola {
  int place;
  float height;
};

/// The parabolas that are lowest somewhere. The last two stay in registers.
class Envelope {
 public:
  PORTABLE Envelope(Parabola* stack, float weight) : stack_(stack), weight_(weight) {}

  /// Parabolas must be added in the order of their places.
  PORTABLE void add(Parabola next) {
    while (count_ > 1) {
      const auto behind = static_cast<float>(last_.place - second_.place);
      const auto ahead = static_cast<float>(next.place - last_.place);
      const float above = ahead * (last_.height - second_.height) - behind * (next.height - last_.height);
      if (above <= weight_ * (behind * ahead * (behind + ahead))) break;
      pop();
    }
    if (count_ > 1) stack_[count_ - 2] = second_;
    second_ = last_;
    last_ = next;
    ++count_;
  }

  /// Call this after the last add(), with decreasing places.
  PORTABLE float lowestAt(int place) {
    if (count_ == 0) return INFINITY;
    while (count_ > 1 && heightOf(second_, place) <= heightOf(last_, place)) pop();
    return heightOf(last_, place);
  }

 private:
  PORTABLE float heightOf(Parabola parabola, int place) const {
    const auto steps = static_cast<float>(place - parabola.place);
    return parabola.height + weight_ * (steps * steps);
  }
  PORTABLE void pop() {
    last_ = second_;
    if (--count_ > 1) second_ = stack_[count_ - 2];
  }

  Parabola* stack_;
  float weight_;
  int count_ = 0;
  Parabola last_{};
  Parabola second_{};
};

/// The lines along y or z, of which `inner` lie side by side. Samples of the other sign count as 0.
struct DistanceLines {
  PORTABLE std::int64_t startOf(std::int64_t line) const { return line / inner * inner * length + line % inner; }

  const float* source;
  float* result;
  std::int64_t inner;
  int length;
  bool isSigned;
  float weight;
  float unit;
  std::uint32_t* isFar;  ///< For each line, whether it needs the envelope.
};

/// Most samples have a border near, and find it sooner by looking outwards.
struct LookNearby {
  static constexpr int furthest = 24;

  PORTABLE void operator()(std::int64_t across, std::int64_t place, std::int64_t outer) const {
    const std::int64_t index = (outer * lines.length + place) * lines.inner + across;
    const float* const own = lines.source + index;
    const float sign = *own < 0 ? -1.0F : 1.0F;
    float best = sign * *own;
    std::uint32_t& isFar = lines.isFar[outer * lines.inner + across];
    const auto before = static_cast<int>(place);
    const int after = lines.length - 1 - before;
    for (int step = 1; step <= greaterOf(before, after); ++step) {
      const float added = lines.weight * static_cast<float>(step * step);
      if (added >= best) break;
      if (step > furthest || (step == 8 && peek(isFar) != 0)) return poke(isFar, 1);
      // Past the line's end the last sample is read again. That does no harm, since it was seen at a shorter distance.
      const float nearer =
          lesserOf(sign * own[-lesserOf(step, before) * lines.inner], sign * own[lesserOf(step, after) * lines.inner]);
      best = lesserOf(best, greaterOf(nearer, 0.0F) + added);
    }
    lines.result[index] = sign * finished(best, lines.unit);
  }

  DistanceLines lines;
};

struct FollowEnvelope {
  /// The number of loads that a thread has in flight.
  static constexpr int batch = 8;

  /// `from` may be `to`.
  PORTABLE void transform(const float* from, float* to, std::int64_t stride, Parabola* stack) const {
    for (int side = 0; side < (lines.isSigned ? 2 : 1); ++side) {
      const float sign = side == 0 ? 1.0F : -1.0F;
      Envelope envelope(stack, lines.weight);
      collect(envelope, from, stride, sign);
      for (int last = lines.length - 1; last >= 0; last -= batch) {
        std::uint32_t isOwn = 0;
        UNROLL
        for (int index = 0; index < batch; ++index)
          isOwn |= (index <= last && sign * from[(last - index) * stride] > 0 ? 1U : 0U) << index;
        for (; isOwn != 0; isOwn &= isOwn - 1) {
          const int place = last - lowestBit(isOwn);
          to[place * stride] = sign * finished(envelope.lowestAt(place), lines.unit);
        }
      }
    }
  }

  /// A sample of 0 matters only next to a sample that is not 0.
  PORTABLE void collect(Envelope& envelope, const float* line, std::int64_t stride, float sign) const {
    float before = 0;
    float here = greaterOf(sign * line[0], 0.0F);
    for (int first = 0; first < lines.length; first += batch) {
      std::array<float, batch> next{};
      UNROLL
      for (int index = 0; index < batch; ++index) {
        if (first + index + 1 < lines.length) next[index] = greaterOf(sign * line[(first + index + 1) * stride], 0.0F);
      }
      UNROLL
      for (int index = 0; index < batch; ++index) {
        if (first + index < lines.length && here < INFINITY && before + here + next[index] > 0)
          envelope.add({first + index, here});
        before = here;
        here = next[index];
      }
    }
  }

  PORTABLE void operator()(std::int64_t index) const {
    if (lines.isFar[firstLine + index] == 0) return;
    const std::int64_t start = lines.startOf(firstLine + index);
    transform(lines.source + start, lines.result + start, lines.inner, stacks + index * lines.length);
  }

  DistanceLines lines;
  Parabola* stacks = nullptr;
  std::int64_t firstLine = 0;
};

/// Enough to fill a card.
constexpr std::int64_t mostLinesAtOnce = 1 << 18;

/// The CPU copies this many lines at a time, since the samples of one line lie far apart.
constexpr std::int64_t hostLines = 16;

std::int64_t hostThreadsFor(std::int64_t lines) {
  return clamped<std::int64_t>(lines / hostLines, 1, omp_get_max_threads());
}

/// In parabolas.
std::int64_t stackLengthFor(bool isHost, std::int64_t lines, std::int64_t length) {
  return length *
         (isHost ? hostThreadsFor(lines) * (1 + lesserOf(lines + 1, hostLines) / 2) : lesserOf(lines, mostLinesAtOnce));
}

void followOnHost(const FollowEnvelope& envelope, std::int64_t outer) {
  const DistanceLines& lines = envelope.lines;
  const std::int64_t width = lesserOf(lines.inner, hostLines);
  const std::int64_t groups = divideRoundingUp(lines.inner, width);
  const std::int64_t threads = hostThreadsFor(lines.inner * outer);
  const std::int64_t share = stackLengthFor(true, lines.inner * outer, lines.length) / threads;
  const StopCheck isStopped;
#pragma omp parallel for num_threads(threads) schedule(dynamic, 4)
  for (std::int64_t group = 0; group < groups * outer; ++group) {
    const std::int64_t first = group / groups * lines.inner + group % groups * width;
    const std::span isFar(lines.isFar + first, lesserOf(lines.inner - group % groups * width, width));
    if (std::ranges::max(isFar) == 0 || isStopped()) continue;
    Parabola* const stack = envelope.stacks + share * omp_get_thread_num();
    auto* const copy = reinterpret_cast<float*>(stack + lines.length);
    const std::int64_t start = lines.startOf(first);
    for (int place = 0; place < lines.length; ++place)
      std::copy_n(lines.source + start + place * lines.inner, isFar.size(), copy + place * width);
    for (std::size_t line = 0; line < isFar.size(); ++line) {
      if (isFar[line] != 0) envelope.transform(copy + line, copy + line, width, stack);
    }
    for (int place = 0; place < lines.length; ++place) {
      for (std::size_t line = 0; line < isFar.size(); ++line) {
        if (isFar[line] != 0) lines.result[start + place * lines.inner + line] = copy[place * width + line];
      }
    }
  }
  isStopped.throwIfStopped();
}

void transformLines(Stream stream, const DistanceLines& lines, std::int64_t outer, Parabola* stacks) {
  const std::int64_t count = lines.inner * outer;
  stream.context().zero(stream.handle(), lines.isFar, sizeof(*lines.isFar) * count);
  forEach(stream, {lines.inner, lines.length, outer}, LookNearby{lines});
#ifdef __CUDACC__
  for (std::int64_t first = 0; !stream.isHost() && first < count; first += mostLinesAtOnce) {
    detail::forEachOnCuda(stream, {lesserOf(count - first, mostLinesAtOnce), 1, 1},
                          detail::AlongX<FollowEnvelope>{{lines, stacks, first}}, 200.0 * lines.length);
  }
#endif
  if (stream.isHost()) followOnHost({lines, stacks}, outer);
}

/// Where the parts of the work area lie, in words.
struct DistanceArea {
  DistanceArea(const Dimensions& size, bool isHost) {
    const std::int64_t samples = size[0] * size[1] * size[2];
    std::int64_t lines = 0;
    for (const std::int64_t length : {size[1], size[2]}) {
      if (length <= 1) continue;
      lines = greaterOf(lines, samples / length);
      // Rounded up so that the array is aligned for 16-byte accesses.
      array = greaterOf(array, divideRoundingUp<std::int64_t>(stackLengthFor(isHost, samples / length, length), 2) * 4);
    }
    flags = array + samples;
    end = flags + lines;
  }

  std::int64_t array = 0;  ///< After the stacks.
  std::int64_t flags;
  std::int64_t end;
};

}  // namespace

std::size_t distanceWorkBytes(const Dimensions& size, bool isHost) {
  return BitGrid(size).byteCount() * 5 + sizeof(float) * DistanceArea(size, isHost).end;
}

void distance(Stream stream, const DistanceTask& task, const ConstArrayView& source, const ArrayView& result,
              DistanceWorkspace& workspace, Buffer& scratch) {
  if (result.layout.sampleCount() == 0) return;
  const Dimensions& size = result.layout.dimensions;
  const double shortest = std::ranges::min(task.spacing);
  const auto weightOf = [&](int axis) { return static_cast<float>(std::pow(task.spacing[axis] / shortest, 2)); };
  int finalAxis = 2;
  while (finalAxis > task.firstAxis && size[finalAxis] == 1) --finalAxis;
  const auto unitOf = [&](int axis) {
    return axis == finalAxis && task.lastAxis == 2 ? static_cast<float>(shortest) : 0.0F;
  };

  const DistanceArea area(size, stream.isHost());
  auto* const words =
      static_cast<float*>(scratch.reserve(stream.context(), greaterOf(sizeof(float) * area.end, scratch.capacity())));
  std::vector<int> axes;
  for (int axis = greaterOf(task.firstAxis, 1); axis <= task.lastAxis; ++axis) {
    if (size[axis] > 1) axes.push_back(axis);
  }
  // The passes take turns, so that the last one writes the result.
  const auto arrayBefore = [&](std::size_t passes) {
    return passes % 2 == 0 ? static_cast<float*>(result.data) : words + area.array;
  };

  const auto* from = static_cast<const float*>(source.data);
  if (task.firstAxis == 0) {
    workspace.bits.pack(stream, source);
    const BitGrid& grid = workspace.bits.grid();
    const Changes changes{grid, workspace.changes.reserveFor<std::int64_t>(stream.context(), 2 * grid.wordCount())};
    forEach(stream, {size[1], size[2], 2}, FindChanges{changes}, 64.0 * static_cast<double>(grid.pitch));
    forEach(stream, inFours(size),
            DistanceAlongX{changes, task.isSigned, weightOf(0), unitOf(0), arrayBefore(axes.size())});
    from = arrayBefore(axes.size());
  }
  for (std::size_t left = axes.size(); const int axis : axes) {
    const DistanceLines lines{from,
                              arrayBefore(--left),
                              size[0] * (axis == 2 ? size[1] : 1),
                              static_cast<int>(size[axis]),
                              task.isSigned,
                              weightOf(axis),
                              unitOf(axis),
                              reinterpret_cast<std::uint32_t*>(words + area.flags)};
    transformLines(stream, lines, axis == 1 ? size[2] : 1, reinterpret_cast<Parabola*>(words));
    from = lines.result;
  }
}

}  // namespace inventor_cuda::algorithms
