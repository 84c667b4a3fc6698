#pragma once

#include "algorithms/fft/LinePass.h"
#include "algorithms/fft/cuda/Butterfly.cuh"

/// The kernel of a pass. CompiledLines.cpp gives NVRTC this text with a `Plan`, which holds a LineKind and a LinePlan
/// as constants. A block holds its lines in registers, and passes them through shared memory between the stages of
/// Stockham's FFT.
namespace inventor_cuda::algorithms {

template <class Plan>
class LineBlock {
 public:
  using Real = typename Plan::Real;
  using Value = Complex<Real>;

  PORTABLE LineBlock(const LinePass<Real>& pass, const Value* tables, unsigned firstBlock, Value* shared)
      : pass_(pass), tables_(tables) {
    thread_ = kind.isAlongRows ? threadIdx.x % threads : threadIdx.x / Plan::lines;
    __builtin_assume(thread_ >= 0 && thread_ < threads);
    const unsigned line = kind.isAlongRows ? threadIdx.x / threads : threadIdx.x % Plan::lines;
    slots_ = shared + (kind.isAlongRows ? line * Plan::slots : line);
    const auto count = static_cast<unsigned>(pass.pairCount());
    const unsigned index = (firstBlock + blockIdx.x) * Plan::lines + line;
    const unsigned taken = lesserOf(index, count - 1);
    pair_ = {kind, pass, tables + phases, taken % pass.pairs.count, taken / pass.pairs.count};
    isWriting_ = index < count && pair_.exists();
  }

  PORTABLE void run() {
    if constexpr (kind.step == LineStep::INVERSE) {
      forEachValue<firstRadix>([&](Value& value, int k) { value = pair_.readBin(k); });
      transform<false>();
      writeSamples<lastRadix>();
    } else {
      forEachValue<firstRadix>(
          [&](Value& value, int n) { value = pair_.template readSample<typename Plan::Source>(pair_.sampleAt(n)); });
      transform<false>();
      if (kind.readsSource() && Plan::mayHaveHoles && thread_ == 0) pair_.noteHoles(values_[0]);
      share<lastRadix>([](int k) { return k; });
      if constexpr (kind.step == LineStep::FILTER) {
        filter();
        // With the stages in reverse, each thread starts from the values that it has.
        transform<true>();
        writeSamples<firstRadix>();
      } else if (isWriting_) {
        forEachValue<lastRadix>([&](Value& value, int k) { pair_.writeBin(k, value, slot(pair_.opposite(k))); });
      }
    }
  }

 private:
  static constexpr LineKind kind = Plan::kind;
  static constexpr int length = kind.length;
  static constexpr int size = Plan::size;
  static constexpr int threads = Plan::threads;
  static constexpr bool isChirped = size != length;
  static constexpr int radixAt(bool isReversed, int stage) {
    return Plan::radices[isReversed ? Plan::stages - 1 - stage : stage];
  }
  static constexpr int firstRadix = radixAt(false, 0);
  static constexpr int lastRadix = radixAt(!isChirped, 0);

  // Where the tables start, after the twiddles of both orders of the stages.
  static constexpr int phases = 2 * size;
  static constexpr int chirp = phases + length;
  static constexpr int chirpSpectrum = chirp + length;

  PORTABLE Value& slot(int index) const { return slots_[kind.isAlongRows ? index : index * Plan::lines]; }

  /// Calls `visit(values, index)` for this thread's butterflies in a stage.
  template <int radix, class Visit>
  PORTABLE void forEachButterfly(const Visit& visit) {
    UNROLL
    for (int turn = 0; turn * threads < size / radix; ++turn) {
      const int index = turn * threads + thread_;
      if ((turn + 1) * threads <= size / radix || index < size / radix) visit(values_ + turn * radix, index);
    }
  }

  /// Calls `visit(value, place)` for the values that this thread has before a first stage of this radix, or after a
  /// last.
  template <int radix, int end = length, class Visit>
  PORTABLE void forEachValue(const Visit& visit) {
    forEachButterfly<radix>([&](Value* values, int index) {
      UNROLL
      for (int j = 0; j < radix; ++j) {
        const int place = index + j * (size / radix);
        if ((j + 1) * (size / radix) <= end || (j * (size / radix) < end && place < end)) visit(values[j], place);
      }
    });
  }

  template <int radix, class Slot>
  PORTABLE void share(const Slot& slotOf) {
    __syncthreads();
    forEachValue<radix>([&](Value& value, int place) { slot(slotOf(place)) = value; });
    __syncthreads();
  }

  PORTABLE void filter() {
    RadialGain<Real> gain = pass_.gain;
    gain.mode = Plan::mode;
    gain.profile = Plan::profile;
    const auto gainsAt = [&](int k) {
      if (kind.deconvolves) return pair_.tabledGains(k);
      const Real frequency = static_cast<Real>(kind.isCosine ? k : lesserOf(k, length - k)) * pass_.along.binWidth;
      return Value{gain.at(frequency * frequency + pair_.squares().re),
                   gain.at(frequency * frequency + pair_.squares().im)};
    };
    forEachValue<lastRadix>(
        [&](Value& value, int k) { value = pair_.filtered(k, value, slot(pair_.opposite(k)), gainsAt); });
  }

  template <int radix>
  PORTABLE void writeSamples() {
    // Writing every second sample of a row would fill only half of each memory sector, so sort them first.
    constexpr bool sorts = kind.isAlongRows && kind.isCosine;
    if constexpr (sorts) share<radix>([&](int n) { return pair_.sampleAt(n); });
    if (!isWriting_) return;
    forEachValue<radix>(
        [&](Value& value, int n) { pair_.writeSample(sorts ? n : pair_.sampleAt(n), sorts ? slot(n) : value); });
  }

  template <bool isReversed>
  PORTABLE void transform() {
    if constexpr (!isChirped) {
      stagesFrom<isReversed>();
    } else {
      // Bluestein's algorithm: between two products with a chirp, a DFT is a convolution, which may be padded.
      forEachValue<firstRadix, size>(
          [&](Value& value, int n) { value = n < length ? value * tables_[chirp + n] : Value{}; });
      stagesFrom<false>();
      forEachValue<radixAt(true, 0), size>(
          [&](Value& value, int k) { value = swapped(value * tables_[chirpSpectrum + k]); });
      stagesFrom<true>();
      forEachValue<firstRadix>([&](Value& value, int k) { value = swapped(value) * tables_[chirp + k]; });
    }
  }

  /// `done` is the length of the DFTs that the earlier stages have made.
  template <bool isReversed, int stage = 0, int done = 1>
  PORTABLE void stagesFrom() {
    constexpr int radix = radixAt(isReversed, stage);
    forEachButterfly<radix>([&](Value* values, int index) {
      if constexpr (done > 1) {
        const Value* const table = tables_ + (isReversed ? size : 0) + static_cast<unsigned>(index) % done;
        Value twiddles[radix];
        UNROLL
        for (int j = 1; j < radix; ++j) {
          // Multiplying twiddles is quicker than loading them but less accurate, so only some are multiplied.
          const bool isLoaded = j < 4 || j % 4 == 0;
          twiddles[j] = isLoaded ? table[j * done] : twiddles[j - j % 4] * twiddles[j % 4];
          values[j] = values[j] * twiddles[j];
        }
      }
      butterfly<radix>(values);
    });
    if constexpr (stage + 1 < Plan::stages) {
      constexpr int group = done * radix;
      constexpr int gap = Plan::gaps[isReversed][stage];
      constexpr int next = radixAt(isReversed, stage + 1);
      if (stage > 0 || isReversed || (isChirped && kind.step == LineStep::FILTER)) __syncthreads();
      forEachButterfly<radix>([&](Value* values, unsigned index) {
        const int first = index / done * (group + gap) + index % done;
        UNROLL
        for (int j = 0; j < radix; ++j) slot(first + j * done) = values[j];
      });
      __syncthreads();
      forEachButterfly<next>([&](Value* values, unsigned index) {
        const int first = index + index / group * gap;
        UNROLL
        for (int j = 0; j < next; ++j) values[j] = slot(first + j * (size / next / group * (group + gap)));
      });
      stagesFrom<isReversed, stage + 1, group>();
    }
  }

  const LinePass<Real>& pass_;
  const Value* tables_;
  Value* slots_;
  LinePair<Real, int> pair_;
  int thread_;
  bool isWriting_;
  Value values_[Plan::values];
};

template <class Plan>
PORTABLE void transformLines(const LinePass<typename Plan::Real>& given, const void* tables, unsigned firstBlock) {
  using Value = Complex<typename Plan::Real>;
  extern __shared__ __align__(16) unsigned char shared[];
  // As compile-time constants, these fold into the instructions' immediate offsets.
  LinePass<typename Plan::Real> pass = given;
  constexpr LineKind kind = Plan::kind;
  pass.parts = Plan::parts;
  if (kind.isAlongRows) pass.from.along = kind.readsSource() ? Plan::parts : 1;
  if (kind.isAlongRows) pass.to.along = kind.writesResult() ? Plan::parts : 1;
  LineBlock<Plan>(pass, static_cast<const Value*>(tables), firstBlock, reinterpret_cast<Value*>(shared)).run();
}

}  // namespace inventor_cuda::algorithms
