#include <omp.h>

#include <algorithm>
#include <array>
#include <numbers>
#include <span>

#include "algorithms/core/Elements.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/fft/FftPlan.h"
#include "algorithms/fft/LineTransform.h"
#include "interop/Watch.h"

namespace inventor_cuda::algorithms {
namespace {

template <class Real>
using LongPair = LinePair<Real, std::int64_t>;

template <class Real>
PORTABLE LongPair<Real> pairAt(const LineKind& kind, const LinePass<Real>& pass, const Complex<Real>* phases,
                               std::int64_t index) {
  return {kind, pass, phases, static_cast<unsigned>(index % pass.pairs.count),
          static_cast<unsigned>(index / pass.pairs.count)};
}

#ifdef __CUDACC__
/// What comes before, between and after the library's transforms of a batch.
template <class Real>
struct AroundTransforms {
  enum class When { BEFORE, BETWEEN, AFTER };

  PORTABLE void operator()(std::int64_t n, std::int64_t line, std::int64_t /*z*/) const {
    const LongPair<Real> pair = pairAt(task.kind, pass, phases, first + line);
    const Complex<Real>* const made = outputs + line * task.kind.length;
    Complex<Real>& next = inputs[line * task.kind.length + n];
    if (when == When::BEFORE && task.kind.step == LineStep::INVERSE) {
      next = pair.readBin(n);
    } else if (when == When::BEFORE) {
      visitType(task.source, [&](auto tag) {
        using Source = typename decltype(tag)::Type;
        if constexpr (!isComplexValue<Source>) next = pair.template readSample<Source>(pair.sampleAt(n));
      });
      if (task.kind.readsSource()) pair.noteHoles(next);
    } else if (when == When::BETWEEN) {
      next = pair.filtered(n, made[n], made[pair.opposite(n)], [&](std::int64_t k) {
        if (task.kind.deconvolves) return pair.tabledGains(k);
        const Real square = pass.along.squaredAt(k);
        return Complex<Real>{pass.gain.at(square + pair.squares().re), pass.gain.at(square + pair.squares().im)};
      });
    } else if (pair.exists()) {
      task.kind.step == LineStep::FORWARD ? pair.writeBin(n, made[n], made[pair.opposite(n)])
                                          : pair.writeSample(pair.sampleAt(n), made[n]);
    }
  }

  LineTask task;
  LinePass<Real> pass;
  const Complex<Real>* phases;
  Complex<Real>* inputs;
  const Complex<Real>* outputs;
  std::int64_t first = 0;
  When when = When::BEFORE;
};
#endif

/// The gains of a pair's lines. A Gaussian is a product over the axes, which spares the CPU an exponential for each
/// bin.
template <class Real>
class HostGains {
 public:
  HostGains(const LinePass<Real>& pass, std::int64_t length) : gain_(pass.gain), along_(pass.along) {
    for (std::int64_t k = 0; isProduct() && k <= length; ++k) table_.push_back(lowPassesAt(along_.squaredAt(k)));
  }

  template <class Use>
  void with(Complex<Real> squares, const Use& use) const {
    if (!isProduct()) {
      return use([&](std::int64_t k) {
        return Complex<Real>{gain_.at(along_.squaredAt(k) + squares.re), gain_.at(along_.squaredAt(k) + squares.im)};
      });
    }
    use([gain = gain_, table = table_.data(), a = lowPassesAt(squares.re),
         b = lowPassesAt(squares.im)](std::int64_t k) {
      const auto at = [&](const LowPasses& own) {
        return gain.combine(product(table[k][0], own[0]), product(table[k][1], own[1]));
      };
      return Complex<Real>{at(a), at(b)};
    });
  }

 private:
  using LowPasses = std::array<Real, 2>;

  bool isProduct() const { return gain_.profile == FilterProfile::GAUSSIAN; }
  static Real product(Real a, Real b) { return a * b < std::numeric_limits<Real>::epsilon() * 0x1p-12F ? 0 : a * b; }
  LowPasses lowPassesAt(Real square) const {
    return {gain_.lowPass(square * gain_.perCutoffSquared), gain_.lowPass(square * gain_.perHighCutoffSquared)};
  }

  RadialGain<Real> gain_;
  FrequencyAxis<Real> along_;
  std::vector<LowPasses> table_;
};

template <class Real>
class LibraryLines final : public LineTransform<Real> {
 public:
  explicit LibraryLines(const LineTask& task) : task_(task) {}

  void run(Stream stream, const LinePass<Real>& pass) override {
    const std::int64_t length = task_.kind.length;
    if (!phases_.context()) {
      const std::vector<Value> phases = phasesOf<Real>(task_.kind);
      stream.upload(phases_.reserveFor<Value>(stream.context(), std::ssize(phases)), phases.data(),
                    phases.size() * sizeof(Value));
    }
    // A batch fits in a cache. Its size does not depend on the cutoff, so a new cutoff needs no new plan.
    const std::int64_t all =
        divideRoundingUp<std::int64_t>(pass.linesAcross, task_.kind.isPaired ? 2 : 1) * pass.linesOther * pass.parts;
    const std::int64_t most = stream.isHost() ? std::min(hostBatch, (1 << 17) / length) : (1 << 21) / length;
    batch_ = std::clamp<std::int64_t>(most, 1, all);
    const std::size_t workBytes =
        planner_.prepare(stream.context(), {FftKind::FORWARD, sizeof(Real) == 8, 1, {length, 1, 1}, batch_});
    const std::int64_t values = divideRoundingUp<std::int64_t>(batch_ * length, 32) * 32;
    const std::int64_t room =
        2 * values + divideRoundingUp<std::int64_t>(static_cast<std::int64_t>(workBytes), 32 * sizeof(Value)) * 32;
    const int threads =
        stream.isHost() ? static_cast<int>(std::min<std::int64_t>(omp_get_max_threads(), divideRoundingUp(all, batch_)))
                        : 1;
    auto* const memory = scratch_.reserveFor<Value>(stream.context(), threads * room);
#ifdef __CUDACC__
    if (!stream.isHost()) return runOnCuda(stream, pass, memory, memory + values, memory + 2 * values);
#endif
    const HostGains<Real> gains(pass, task_.kind.step == LineStep::FILTER ? length : -1);
    const StopCheck isStopped;
#pragma omp parallel num_threads(threads) if (pass.pairCount() * length > 1 << 12)
    {
      Value* const own = memory + omp_get_thread_num() * room;
      std::fill_n(own, values, Value{});
#pragma omp for schedule(static)
      for (std::int64_t first = 0; first < pass.pairCount(); first += batch_) {
        if (!isStopped()) runOnHost(stream, pass, gains, first, own, own + values, own + 2 * values);
      }
    }
  }

 private:
  using Value = Complex<Real>;
  /// A few cache lines of columns, which the processor fetches together.
  static constexpr std::int64_t hostBatch = 32;

#ifdef __CUDACC__
  void runOnCuda(Stream stream, const LinePass<Real>& pass, Value* inputs, Value* outputs, void* work) const {
    using When = typename AroundTransforms<Real>::When;
    for (std::int64_t first = 0; first < pass.pairCount(); first += batch_) {
      for (const When when : {When::BEFORE, When::BETWEEN, When::AFTER}) {
        if (when == When::BETWEEN && task_.kind.step != LineStep::FILTER) continue;
        if (when != When::BEFORE) planner_.execute(stream, inputs, outputs, work);
        forEach(stream, {task_.kind.length, std::min(batch_, pass.pairCount() - first), 1},
                AroundTransforms<Real>{task_, pass, static_cast<const Value*>(phases_.data()), inputs, outputs, first,
                                       when});
      }
    }
  }
#endif

  /// Calls `visit(pair, its number, place)`. With the kind's usual choices as constants, the loops have no branches.
  template <class Visit>
  void forEachPlaceOf(std::span<const LongPair<Real>> pairs, const Visit& visit) const {
    const LineKind& kind = task_.kind;
    const auto loop = [&](bool isCosine, bool isAlongRows, bool isOutermost, bool isPadded,
                          bool isPaired) __attribute__((always_inline)) {
      // Takes a few places of each line in turn, so that neighbouring columns reuse the same cache lines.
      const std::int64_t run = isAlongRows ? kind.length : 8;
      for (std::int64_t start = 0; start < kind.length; start += run) {
        for (std::size_t line = 0; line < pairs.size(); ++line) {
          const LongPair<Real> pair = pairs[line].as(
              {kind.step, isCosine, isAlongRows, isOutermost, isPadded, isPaired, kind.length, kind.deconvolves});
          const std::int64_t end = pair.exists() ? std::min(start + run, kind.length) : 0;
          for (std::int64_t n = start; n < end; ++n) visit(pair, static_cast<std::int64_t>(line), n);
        }
      }
    };
    if (kind.isPadded || !kind.isPaired || kind.isAlongRows != kind.isOutermost)
      return loop(kind.isCosine, kind.isAlongRows, kind.isOutermost, kind.isPadded, kind.isPaired);
    if (kind.isAlongRows)
      return kind.isCosine ? loop(true, true, true, false, true) : loop(false, true, true, false, true);
    kind.isCosine ? loop(true, false, false, false, true) : loop(false, false, false, false, true);
  }

  void runOnHost(Stream stream, const LinePass<Real>& pass, const HostGains<Real>& gains, std::int64_t first,
                 Value* inputs, Value* outputs, void* work) const {
    const LineKind& kind = task_.kind;
    const std::int64_t length = kind.length;
    const std::int64_t count = std::min(batch_, pass.pairCount() - first);
    std::array<LongPair<Real>, hostBatch> pairs;
    for (std::int64_t line = 0; line < count; ++line)
      pairs[line] = pairAt(kind, pass, static_cast<const Value*>(phases_.data()), first + line);
    const auto forEachPlace = [&](const auto& visit) {
      forEachPlaceOf({pairs.data(), static_cast<std::size_t>(count)},
                     [&](const auto& pair, std::int64_t line, std::int64_t n) {
                       visit(pair, inputs + line * length, outputs + line * length, n);
                     });
    };

    if (kind.step == LineStep::INVERSE) {
      forEachPlace([](const auto& pair, Value* in, Value* /*out*/, std::int64_t k) { in[k] = pair.readBin(k); });
    } else {
      visitRealType(task_.source, [&](auto tag) {
        forEachPlace([](const auto& pair, Value* in, Value* /*out*/, std::int64_t n) {
          in[n] = pair.template readSample<typename decltype(tag)::Type>(pair.sampleAt(n));
        });
      });
    }
    planner_.execute(stream, inputs, outputs, work);
    for (std::int64_t line = 0; kind.readsSource() && line < count; ++line) {
      if (!pairs[line].exists() || !LongPair<Real>::showsHoles(outputs[line * length])) continue;
#pragma omp atomic write
      *pass.hasHoles = 1;
    }
    if (kind.step == LineStep::FORWARD) {
      return forEachPlace([](const auto& pair, Value* /*in*/, Value* out, std::int64_t k) {
        pair.writeBin(k, out[k], out[pair.opposite(k)]);
      });
    }
    if (kind.step == LineStep::FILTER) {
      for (std::int64_t line = 0; line < count; ++line) {
        const auto filter = [pair = pairs[line], in = inputs + line * length, out = outputs + line * length,
                             length](const auto& gainsAt) {
          for (std::int64_t k = 0; k < length; ++k) in[k] = pair.filtered(k, out[k], out[pair.opposite(k)], gainsAt);
        };
        kind.deconvolves ? filter([pair = pairs[line]](std::int64_t k) { return pair.tabledGains(k); })
                         : gains.with(pairs[line].squares(), filter);
      }
      planner_.execute(stream, inputs, outputs, work);
    }
    forEachPlace([](const auto& pair, Value* /*in*/, Value* out, std::int64_t n) {
      pair.writeSample(pair.sampleAt(n), out[n]);
    });
  }

  LineTask task_;
  FftPlanner planner_;
  Buffer phases_;
  Buffer scratch_;
  std::int64_t batch_ = 0;
};

}  // namespace

template <class Real>
std::vector<Complex<Real>> phasesOf(const LineKind& kind) {
  std::vector<Complex<Real>> phases(kind.isCosine ? kind.length : 0);
  for (std::size_t k = 0; k < phases.size(); ++k) {
    const double angle = -std::numbers::pi / 2 * static_cast<double>(k) / static_cast<double>(kind.length);
    phases[k] = {static_cast<Real>(std::cos(angle)), static_cast<Real>(std::sin(angle))};
  }
  return phases;
}

template <class Real>
std::unique_ptr<LineTransform<Real>> libraryLines(const LineTask& task) {
  return std::make_unique<LibraryLines<Real>>(task);
}

template std::vector<Complex<float>> phasesOf(const LineKind&);
template std::vector<Complex<double>> phasesOf(const LineKind&);
template std::unique_ptr<LineTransform<float>> libraryLines(const LineTask&);
template std::unique_ptr<LineTransform<double>> libraryLines(const LineTask&);

}  // namespace inventor_cuda::algorithms
