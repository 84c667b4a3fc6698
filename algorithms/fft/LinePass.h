#pragma once

#include <cstdint>

#include "algorithms/core/Boundary.h"
#include "algorithms/core/Complex.h"
#include "algorithms/fft/RadialGain.h"

/// The FFT filter goes over its array axis by axis. Its gain is even in each frequency, so a real transform of each
/// line will do, and the spectrum is as large as the array: a cosine transform for mirrored edges, and else Hartley's.
///
/// Two neighbouring lines make one complex line, whose DFT is Z. The transforms of both are then the parts of
/// w[k] Z[k] + conj(w[k]) Z[-k]. For Hartley's the phase w is 1 - i. For the cosine transform it is exp(-iπk / 2n), and
/// the even samples go first and the odd ones back from the end (Makhoul, 1980).
///
/// NVRTC compiles this file too, so it uses next to nothing of the standard library.
namespace inventor_cuda::algorithms {

/// A hole is NaN, infinity, or one of the huge no-data values of files, on which a transform would overflow.
template <class Real>
PORTABLE bool isHole(Real value) {
  constexpr auto limit = static_cast<Real>(sizeof(Real) == 4 ? 1e36 : 1e306);
  return !(value > -limit && value < limit);
}

/// FILTER transforms, applies the gain and transforms back, which spares two passes over the memory.
enum class LineStep { FORWARD, FILTER, INVERSE };

/// What a kernel is compiled for.
struct LineKind {
  bool operator==(const LineKind&) const = default;

  LineStep step;
  bool isCosine;
  bool isAlongRows;  ///< The lines run along the memory. Otherwise those of a pair lie side by side.
  bool isOutermost;  ///< The axis is the first that is filtered, so the pass reads the source or writes the result.
  bool isPadded;
  bool isPaired;  ///< False where lines are filtered separately: each is paired with itself, to share no rounding.

  std::int64_t length;  ///< Of the transform.

  bool deconvolves = false;  ///< The gains come from a table, and the result goes through a Correction.

  PORTABLE constexpr bool readsSource() const { return isOutermost && step != LineStep::INVERSE; }
  PORTABLE constexpr bool writesResult() const { return isOutermost && step != LineStep::FORWARD; }
};

/// Counted in real numbers. `across` leads from one line of a pair to the other.
struct LineStrides {
  std::int64_t along;
  std::int64_t across;
  std::int64_t other;
  std::int64_t part;  ///< Between components, and between the parts of a complex number.
};

/// The indices of an axis that are worked on: `count` of them, with `gap` left out after the first `low`.
struct IndexSpan {
  PORTABLE unsigned at(unsigned index) const { return index < low ? index : index + gap; }

  unsigned count;
  unsigned low;
  unsigned gap;
};

template <class Real>
struct FrequencyAxis {
  template <class Index>
  PORTABLE Index binAt(Index index) const {
    return lesserOf(index, static_cast<Index>(period) - index);
  }
  template <class Index>
  PORTABLE Real squaredAt(Index index) const {
    const Real frequency = static_cast<Real>(binAt(index)) * binWidth;
    return frequency * frequency;
  }

  std::int64_t period;
  std::int64_t passingBins;  ///< Higher bins count as zero, and the inverse passes skip them.
  Real binWidth;             ///< 0 for an axis that is not filtered.
};

/// The pointwise part of a Richardson-Lucy step: either observed / blurred, or estimate * blurred.
template <class Real>
struct Correction {
  PORTABLE Real of(Real blurred, std::int64_t index) const {
#ifdef __CUDA_ARCH__
    // A read-only load need not wait for earlier stores.
    const Real operand = __ldg(operands + index);
#else
    const Real operand = operands[index];
#endif
    if (!isRatio) return operand * greaterOf<Real>(0, blurred);
    // A hole, which is NaN, asks for no change.
    return operand == 0 ? 0 : operand > 0 && blurred > noise ? lesserOf(operand / blurred, Real(1e30)) : 1;
  }

  const Real* operands;
  bool isRatio;
  Real noise;  ///< A blurred value up to this may be only the rounding error of a zero.
};

/// One pass over an array.
template <class Real>
struct LinePass {
  PORTABLE std::int64_t pairCount() const { return std::int64_t{pairs.count} * others.count * parts; }

  const void* input;
  Real* output;
  LineStrides from;
  LineStrides to;
  std::int64_t samples;  ///< Of a line, without its padding.
  std::int64_t margin;   ///< The padding before the samples.
  Boundary boundary;

  unsigned linesAcross;
  unsigned linesOther;
  IndexSpan pairs;
  IndexSpan others;
  unsigned parts;

  FrequencyAxis<Real> along;
  FrequencyAxis<Real> across;
  FrequencyAxis<Real> other;
  RadialGain<Real> gain;

  const Real* offsets;  ///< Subtracted from the source, to reduce the rounding error.
  LineStrides offsetStrides;
  Real gainAtZero;
  int* hasHoles;  ///< Set to 1 if the source may have a hole.

  const Real* gains;
  LineStrides gainStrides;
  Correction<Real> correction;
};

template <class Real>
PORTABLE Complex<Real> swapped(Complex<Real> value) {
  return {value.im, value.re};
}

/// Two lines of a pass. The inverse DFT is the forward one between two swaps of the parts, which this class makes.
template <class Real, class Index>
class LinePair {
 public:
  using Value = Complex<Real>;

  LinePair() = default;
  /// `phases` are w, for the cosine transform.
  PORTABLE LinePair(const LineKind& kind, const LinePass<Real>& pass, const Value* phases, unsigned pair, unsigned rest)
      : kind_(kind), pass_(&pass), phases_(phases) {
    const unsigned width = kind.isPaired ? 2 : 1;
    const unsigned across = lesserOf(width * pass.pairs.at(pair), (pass.linesAcross - 1) / width * width);

    const unsigned other = pass.others.at(pass.parts == 1 ? rest : rest / pass.parts);
    const unsigned part = pass.parts == 1 ? 0 : rest % pass.parts;
    const auto startIn = [&](const LineStrides& strides) {
      return across * strides.across + other * strides.other + part * strides.part;
    };
    exists_ = across == width * pass.pairs.at(pair);
    // A last line with no partner is paired with itself.
    partner_ = kind.isPaired && across + 1 < pass.linesAcross ? 1 : 0;
    from_ = startIn(pass.from);
    to_ = pass.output + startIn(pass.to);
    if (kind.isOutermost) {
      const Real* const offsets = pass.offsets + startIn(pass.offsetStrides);
      offset_ = {offsets[0], offsets[partner_ * pass.offsetStrides.across]};
    }
    if (kind.step == LineStep::FILTER && kind.deconvolves) {
      gains_ = pass.gains + startIn(pass.gainStrides);
    } else if (kind.step == LineStep::FILTER) {
      const Real shared = pass.other.squaredAt(other);
      squares_ = {shared + pass.across.squaredAt(across), shared + pass.across.squaredAt(across + partner_)};
    }
  }

  /// A copy with an equal kind, `same`, whose values the compiler can treat as constants.
  PORTABLE LinePair as(const LineKind& same) const {
    LinePair copy = *this;
    copy.kind_ = same;
    return copy;
  }

  /// False for pairs that only pad a row of pairs. Such a pair may be read but not written.
  PORTABLE bool exists() const { return exists_; }
  /// The lines' own shares of the squared frequency.
  PORTABLE Value squares() const { return squares_; }
  /// The bin after the last is 0 in a cosine transform, so any gain will do for it.
  PORTABLE Value tabledGains(Index k) const {
    const Real* const first = gains_ + stepsOf(k == length() ? 0 : k, pass_->gainStrides);
    return Value{first[0], first[partner_ * pass_->gainStrides.across]} * pass_->gain.scale;
  }

  PORTABLE Index opposite(Index k) const { return k == 0 ? 0 : length() - k; }
  /// The sample that has place `n` in the DFT.
  PORTABLE Index sampleAt(Index n) const {
    return !kind_.isCosine ? n : 2 * n < length() ? 2 * n : 2 * (length() - n) - 1;
  }

  template <class Source>
  PORTABLE Value readSample(Index sample) const {
    if (kind_.isPadded) {
      sample = resolve(sample - static_cast<Index>(pass_->margin), static_cast<Index>(pass_->samples), pass_->boundary);
      if (sample < 0) return {};
    }
    if (!kind_.readsSource()) return read(sample);
    const Source* const first = static_cast<const Source*>(pass_->input) + from_ + stepsOf(sample, pass_->from);
    return Value{static_cast<Real>(first[0]), static_cast<Real>(first[partner_ * pass_->from.across])} - offset_;
  }

  /// In a column of the spectrum.
  PORTABLE const Real* addressOf(Index index) const {
    return static_cast<const Real*>(pass_->input) + from_ + stepsOf(index, pass_->from);
  }

  /// Takes what the inverse DFT gave.
  PORTABLE void writeSample(Index sample, Value value) const {
    if (kind_.isPadded) {
      sample -= static_cast<Index>(pass_->margin);
      if (sample < 0 || sample >= pass_->samples) return;
    }
    value = kind_.writesResult() ? swapped(value) + offset_ * pass_->gainAtZero : swapped(value);
    if (kind_.writesResult() && kind_.deconvolves) {
      const std::int64_t first = to_ - pass_->output + stepsOf(sample, pass_->to);
      value = {pass_->correction.of(value.re, first),
               pass_->correction.of(value.im, first + partner_ * pass_->to.across)};
    }
    write(sample, value);
  }

  /// `here` and `there` are Z[k] and Z[-k].
  PORTABLE void writeBin(Index k, Value here, Value there) const {
    const Value bin = turned(phaseAt(k), here + there, here - there);
    write(k, bin);
    // A later pass pairs the last bin of an odd row with what lies after it.
    if (kind_.isAlongRows && length() % 2 == 1 && k == 0) write(length(), bin);
  }

  /// Gives what the inverse DFT takes.
  PORTABLE Value readBin(Index k) const {
    const auto passing = static_cast<Index>(pass_->along.passingBins);
    const Index back = opposite(k);
    const bool passesHere = (kind_.isCosine ? k : lesserOf(k, back)) < passing;
    const bool passesThere = kind_.isCosine ? k > 0 && back < passing : passesHere;
    return fromBins(phaseAt(k), passesHere ? read(k) : Value{}, passesThere ? read(back) : Value{});
  }

  /// Goes from Z[k] and Z[-k] to the input of the inverse DFT. `gainsAt(k)` gives the gains of the two lines.
  template <class Gains>
  PORTABLE Value filtered(Index k, Value here, Value there, const Gains& gainsAt) const {
    const Value gains = gainsAt(k);
    const Value sum = here + there;
    const Value difference = here - there;
    if (!kind_.isCosine) {
      // Opposite bins have the same gain, so most terms of the forward and inverse steps cancel.
      return {2 * (gains.im * sum.im + gains.re * difference.im), 2 * (gains.re * sum.re + gains.im * difference.re)};
    }
    const Value phase = phaseAt(k);
    const Value bin = turned(phase, sum, difference);
    const Value back = turned({-phase.im, phase.re}, sum, difference);
    const Value backGains = gainsAt(length() - k);
    return fromBins(phase, {bin.re * gains.re, bin.im * gains.im}, {back.re * backGains.re, back.im * backGains.im});
  }

  /// One hole spoils every value of a DFT, so one value tells. The factor allows for rounding.
  PORTABLE static bool showsHoles(Value value) { return isHole(2 * value.re) || isHole(2 * value.im); }
  PORTABLE void noteHoles(Value value) const {
    if (showsHoles(value)) *pass_->hasHoles = 1;
  }

 private:
  PORTABLE Index length() const { return static_cast<Index>(kind_.length); }
  PORTABLE Value phaseAt(Index k) const { return kind_.isCosine ? phases_[k] : Value{1, -1}; }
  PORTABLE static std::int64_t stepsOf(Index count, const LineStrides& strides) {
    return std::int64_t{count} * static_cast<Index>(strides.along);
  }

  PORTABLE static Value turned(Value phase, Value sum, Value difference) {
    return {phase.re * sum.re - phase.im * difference.im, phase.re * sum.im + phase.im * difference.re};
  }
  PORTABLE static Value fromBins(Value phase, Value bin, Value back) {
    return swapped(Value{phase.re, -phase.im} * Value{bin.re + back.im, bin.im - back.re});
  }

  PORTABLE Value read(Index index) const {
    if (!kind_.isAlongRows && kind_.isPaired) return *reinterpret_cast<const Value*>(addressOf(index));
    if (!kind_.isAlongRows) return {*addressOf(index), *addressOf(index)};

    const Real* const first = static_cast<const Real*>(pass_->input) + from_;
    return {first[index], (first + partner_ * pass_->from.across)[index]};
  }

  PORTABLE void write(Index index, Value value) const {
    Real* const first = to_ + stepsOf(index, pass_->to);
    if (!kind_.isAlongRows && kind_.isPaired && !kind_.writesResult()) {
      *reinterpret_cast<Value*>(first) = value;
      return;
    }
    first[0] = value.re;
    if (partner_ != 0) first[pass_->to.across] = value.im;
  }

  LineKind kind_{};
  const LinePass<Real>* pass_ = nullptr;
  const Value* phases_ = nullptr;
  std::int64_t from_ = 0;
  Real* to_ = nullptr;
  const Real* gains_ = nullptr;
  Value offset_{};
  Value squares_{};
  unsigned partner_ = 0;
  bool exists_ = false;
};

}  // namespace inventor_cuda::algorithms
