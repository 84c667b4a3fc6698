#include <algorithm>
#include <cmath>

#include "algorithms/core/ForEach.h"
#include "algorithms/segment/Distance.h"

// Between the axes a sample holds its squared distance in units of the shortest step, and outside the mask minus that.
namespace inventor_cuda::algorithms {
namespace {

/// The samples of a word that differ from the one before, and the nearest such in the row's other words, or -1.
struct Changes {
  std::uint32_t bits;
  std::int64_t before;
  std::int64_t after;
};

struct FindChanges {
  PORTABLE void operator()(std::int64_t y, std::int64_t z, std::int64_t /*one*/) const {
    const std::uint32_t* const words = grid.words + grid.wordAt(0, y, z);
    Changes* const row = changes + grid.wordAt(0, y, z);
    std::int64_t nearest = -1;
    for (std::int64_t word = 0; word < grid.pitch; ++word) {
      const std::uint32_t carry = word > 0 ? words[word - 1] >> 31 : words[0] & 1;
      const std::uint32_t bits = (words[word] ^ (words[word] << 1 | carry)) & grid.validBits(word);
      row[word] = {bits, nearest, -1};
      if (bits != 0) nearest = 32 * word + highestBit(bits);
    }
    nearest = -1;
    for (std::int64_t word = grid.pitch - 1; word >= 0; --word) {
      row[word].after = nearest;
      if (row[word].bits != 0) nearest = 32 * word + lowestBit(row[word].bits);
    }
  }

  BitGrid grid;
  Changes* changes;
};

/// `unit` is 0 unless this axis is the last.
PORTABLE float finished(float square, float unit) { return unit > 0 ? std::sqrt(square) * unit : square; }

struct DistanceAlongX {
  PORTABLE void operator()(std::int64_t four, std::int64_t y, std::int64_t z) const {
    const std::int64_t x = 4 * four;
    const std::int64_t word = grid.wordAt(x, y, z);
    const std::uint32_t inside = grid.words[word] >> (x & 31) & 15;
    Four<float> squares{};
    if (inside != 0 || isSigned) {
      const Changes near = changes[word];
      UNROLL
      for (int index = 0; index < 4; ++index) {
        const float sign = (inside >> index & 1) != 0 ? 1.0F : -1.0F;
        if (sign > 0 || isSigned) squares.at[index] = sign * finished(squareAt(near, x + index), unit);
      }
    }
    squares.storeAt(result + grid.sampleAt(x, y, z), grid.size[0] - x);
  }

  PORTABLE float squareAt(const Changes& near, std::int64_t x) const {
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

  BitGrid grid;
  const Changes* changes;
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

  PORTABLE void transform(float* line, std::int64_t stride, Parabola* stack) const {
    for (int side = 0; side < (isSigned ? 2 : 1); ++side) {
      Envelope envelope(stack, weight);
      collect(envelope, line, stride, side == 0 ? 1.0F : -1.0F);
      store(envelope, line, stride, side == 0 ? 1.0F : -1.0F);
    }
  }

  /// Samples of the other side count as 0, and matter only next to one of this side.
  PORTABLE void collect(Envelope& envelope, const float* line, std::int64_t stride, float sign) const {
    float before = 0;
    float own = greaterOf(sign * line[0], 0.0F);
    for (int first = 0; first < length; first += batch) {
      std::array<float, batch> next{};
      UNROLL
      for (int index = 0; index < batch; ++index) {
        if (first + index + 1 < length) next[index] = greaterOf(sign * line[(first + index + 1) * stride], 0.0F);
      }
      UNROLL
      for (int index = 0; index < batch; ++index) {
        if (first + index < length && own < INFINITY && before + own + next[index] > 0)
          envelope.add({first + index, own});
        before = own;
        own = next[index];
      }
    }
  }

  PORTABLE void store(Envelope& envelope, float* line, std::int64_t stride, float sign) const {
    for (int last = length - 1; last >= 0; last -= batch) {
      std::uint32_t isOwn = 0;
      UNROLL
      for (int index = 0; index < batch; ++index)
        isOwn |= (index <= last && sign * line[(last - index) * stride] > 0 ? 1U : 0U) << index;
      for (; isOwn != 0; isOwn &= isOwn - 1) {
        const int place = last - lowestBit(isOwn);
        line[place * stride] = sign * finished(envelope.lowestAt(place), unit);
      }
    }
  }

  PORTABLE void operator()(std::int64_t index) const {
    const std::int64_t line = firstLine + index;
    transform(values + line / inner * inner * length + line % inner, inner, stacks + index * length);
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
  const std::int64_t floats = (width + 2 + width % 2) * lines.length;
  const auto threads = static_cast<int>(lesserOf<std::int64_t>(omp_get_max_threads(), groups * outer));
  auto* const all = memory.reserveFor<float>(stream.context(), floats * threads);
  const StopCheck isStopped;
#pragma omp parallel for num_threads(threads) schedule(dynamic, 4)
  for (std::int64_t group = 0; group < groups * outer; ++group) {
    if (isStopped()) continue;
    auto* const stack = reinterpret_cast<Parabola*>(all + floats * omp_get_thread_num());
    auto* const copy = reinterpret_cast<float*>(stack + lines.length);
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
    const std::size_t bytes = sizeof(Parabola) * lesserOf(count, mostLinesAtOnce) * lines.length;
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
  return BitGrid(size).byteCount() * (1 + sizeof(Changes) / 4) + sizeof(Parabola) * stacks;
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
    auto* const changes = workspace.changes.reserveFor<Changes>(stream.context(), grid.wordCount());
    forEach(stream, {size[1], size[2], 1}, FindChanges{grid, changes}, 64.0 * static_cast<double>(grid.pitch));
    forEach(stream, inFours(size), DistanceAlongX{grid, changes, task.isSigned, weightOf(0), unitOf(0), values});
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
