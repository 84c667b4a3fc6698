#include <algorithm>
#include <cmath>

#include "algorithms/core/ForEach.h"
#include "algorithms/segment/Distance.h"

// Between the axes a sample holds its squared distance in units of the shortest step, and outside the mask minus that.
namespace inventor_cuda::algorithms {
namespace {

/// Where samples differ from the one before them along x.
struct Changes {
  PORTABLE std::uint32_t in(std::int64_t word, std::int64_t y, std::int64_t z) const {
    const std::uint32_t* const bits = grid.words + grid.wordAt(32 * word, y, z);
    return (bits[0] ^ (bits[0] << 1 | (word > 0 ? bits[-1] >> 31 : bits[0] & 1))) & grid.validBits(word);
  }
  /// The x of the nearest one in the words before or after this one, or -1. The threads of a warp write side by side.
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

  /// In the order of their places.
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

  /// Then for places that fall.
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

/// The lines along y or z, of which `inner` lie side by side.
struct DistanceLines {
  /// A thread has so many loads under way.
  static constexpr int batch = 8;

  /// Of a line's work area: its stack, and then a byte for each batch, with a bit for each sample that gets a distance.
  PORTABLE std::int64_t workLength() const { return length + divideRoundingUp<std::int64_t>(length, 8 * batch); }

  PORTABLE void transform(float* line, std::int64_t stride, Parabola* work) const {
    auto* const own = reinterpret_cast<std::uint8_t*>(work + length);
    for (int side = 0; side < (isSigned ? 2 : 1); ++side) {
      const float sign = side == 0 ? 1.0F : -1.0F;
      Envelope envelope(work, weight);
      collect(envelope, line, stride, sign, own);
      for (int first = (length - 1) / batch * batch; first >= 0; first -= batch) {
        for (std::uint32_t bits = own[first / batch]; bits != 0; bits ^= 1U << highestBit(bits)) {
          const int place = first + highestBit(bits);
          line[place * stride] = sign * finished(envelope.lowestAt(place), unit);
        }
      }
    }
  }

  /// Samples of the other side count as 0, and matter only next to one of this side.
  PORTABLE void collect(Envelope& envelope, const float* line, std::int64_t stride, float sign,
                        std::uint8_t* own) const {
    float before = 0;
    float here = greaterOf(sign * line[0], 0.0F);
    for (int first = 0; first < length; first += batch) {
      std::array<float, batch> next{};
      UNROLL
      for (int index = 0; index < batch; ++index) {
        if (first + index + 1 < length) next[index] = greaterOf(sign * line[(first + index + 1) * stride], 0.0F);
      }
      std::uint32_t bits = 0;
      UNROLL
      for (int index = 0; index < batch; ++index) {
        if (first + index < length && here < INFINITY && before + here + next[index] > 0)
          envelope.add({first + index, here});
        bits |= (here > 0 ? 1U : 0U) << index;
        before = here;
        here = next[index];
      }
      own[first / batch] = static_cast<std::uint8_t>(bits);
    }
  }

  PORTABLE void operator()(std::int64_t index) const {
    const std::int64_t line = firstLine + index;
    transform(values + line / inner * inner * length + line % inner, inner, stacks + index * workLength());
  }

  float* values;
  std::int64_t inner;
  int length;
  bool isSigned;
  float weight;
  float unit;
  Parabola* stacks = nullptr;
  std::int64_t firstLine = 0;
};

/// Enough to fill a card.
constexpr std::int64_t mostLinesAtOnce = 1 << 18;

/// A cache line's worth of lines is copied at a time, since the samples of one lie far apart.
void transformOnHost(Stream stream, const DistanceLines& lines, std::int64_t outer, Buffer& memory) {
  const std::int64_t width = lesserOf<std::int64_t>(lines.inner, 16);
  const std::int64_t groups = divideRoundingUp(lines.inner, width);
  const std::int64_t floats = (width + width % 2) * lines.length + 2 * lines.workLength();
  const auto threads = static_cast<int>(lesserOf<std::int64_t>(omp_get_max_threads(), groups * outer));
  auto* const all = static_cast<float*>(
      memory.reserve(stream.context(), greaterOf(sizeof(float) * floats * threads, memory.capacity())));
  const StopCheck isStopped;
#pragma omp parallel for num_threads(threads) schedule(dynamic, 4)
  for (std::int64_t group = 0; group < groups * outer; ++group) {
    if (isStopped()) continue;
    auto* const stack = reinterpret_cast<Parabola*>(all + floats * omp_get_thread_num());
    auto* const copy = reinterpret_cast<float*>(stack + lines.workLength());
    float* const first = lines.values + group / groups * lines.inner * lines.length + group % groups * width;
    const std::int64_t count = lesserOf(lines.inner - group % groups * width, width);
    for (int place = 0; place < lines.length; ++place)
      std::copy_n(first + place * lines.inner, count, copy + place * width);
    for (int line = 0; line < count; ++line) lines.transform(copy + line, width, stack);
    for (int place = 0; place < lines.length; ++place)
      std::copy_n(copy + place * width, count, first + place * lines.inner);
  }
  isStopped.throwIfStopped();
}

void transformLines(Stream stream, DistanceLines lines, std::int64_t outer, Buffer& memory) {
#ifdef __CUDACC__
  if (!stream.isHost()) {
    const std::int64_t count = lines.inner * outer;
    const std::size_t bytes = sizeof(Parabola) * lesserOf(count, mostLinesAtOnce) * lines.workLength();
    lines.stacks = static_cast<Parabola*>(memory.reserve(stream.context(), greaterOf(bytes, memory.capacity())));
    for (; lines.firstLine < count; lines.firstLine += mostLinesAtOnce) {
      detail::forEachOnCuda(stream, {lesserOf(count - lines.firstLine, mostLinesAtOnce), 1, 1},
                            detail::AlongX<DistanceLines>{lines}, greaterOf(200.0 * lines.length, 1e5));
    }
    return;
  }
#endif
  transformOnHost(stream, lines, outer, memory);
}

}  // namespace

std::size_t distanceWorkBytes(const Dimensions& size) {
  const std::int64_t stacks = lesserOf(size[0] * size[1] * size[2], mostLinesAtOnce * greaterOf(size[1], size[2]));
  return BitGrid(size).byteCount() * 5 + sizeof(Parabola) * (stacks + stacks / 4);
}

void distance(Stream stream, const DistanceTask& task, const ConstArrayView& source, const ArrayView& result,
              DistanceWorkspace& workspace, Buffer& stacks) {
  if (result.layout.sampleCount() == 0) return;
  const Dimensions& size = result.layout.dimensions;
  auto* const values = static_cast<float*>(result.data);
  const double shortest = std::ranges::min(task.spacing);
  const auto weightOf = [&](int axis) { return static_cast<float>(std::pow(task.spacing[axis] / shortest, 2)); };
  int finalAxis = 2;
  while (finalAxis > task.firstAxis && size[finalAxis] == 1) --finalAxis;
  const auto unitOf = [&](int axis) {
    return axis == finalAxis && task.lastAxis == 2 ? static_cast<float>(shortest) : 0.0F;
  };

  if (task.firstAxis == 0) {
    workspace.bits.pack(stream, source);
    const BitGrid& grid = workspace.bits.grid();
    const Changes changes{grid, workspace.changes.reserveFor<std::int64_t>(stream.context(), 2 * grid.wordCount())};
    forEach(stream, {size[1], size[2], 2}, FindChanges{changes}, 64.0 * static_cast<double>(grid.pitch));
    forEach(stream, inFours(size), DistanceAlongX{changes, task.isSigned, weightOf(0), unitOf(0), values});
  } else {
    stream.copy(values, source.data, result.layout.byteCount());
  }
  for (int axis = greaterOf(task.firstAxis, 1); axis <= task.lastAxis; ++axis) {
    if (size[axis] == 1) continue;
    const DistanceLines lines{
        values,      size[0] * (axis == 2 ? size[1] : 1), static_cast<int>(size[axis]), task.isSigned, weightOf(axis),
        unitOf(axis)};
    transformLines(stream, lines, axis == 1 ? size[2] : 1, stacks);
  }
}

}  // namespace inventor_cuda::algorithms
