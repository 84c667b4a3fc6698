#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "algorithms/core/Elements.h"

namespace inventor_cuda::algorithms {

/// What elements of type T are added up in.
template <class T>
using Wide = std::conditional_t<isComplexValue<T>, Complex<double>, double>;

/// Complex numbers go by magnitude. Ties are broken by value, so that no schedule changes the winner.
template <class T>
PORTABLE bool precedes(T a, T b) {
  if constexpr (std::is_same_v<T, Complex<float>>) {
    // Floats settle all but near ties, and squares that overflow or vanish.
    const float sizeOfA = a.re * a.re + a.im * a.im;
    const float sizeOfB = b.re * b.re + b.im * b.im;
    if (std::abs(sizeOfA - sizeOfB) > 0x1p-21F * (sizeOfA + sizeOfB) + 0x1p-120F) return sizeOfA < sizeOfB;
    if (a.re == b.re && a.im == b.im) return false;
  }
  if constexpr (isComplexValue<T>) {
    double sizeOfA = squaredMagnitude(a);
    double sizeOfB = squaredMagnitude(b);
    if (sizeOfA == sizeOfB) {  // Perhaps only because both squares overflowed or vanished.
      sizeOfA = magnitude(a);
      sizeOfB = magnitude(b);
    }
    if (sizeOfA != sizeOfB) return sizeOfA < sizeOfB;
    return a.re != b.re ? a.re < b.re : a.im < b.im;
  } else {
    return a < b;
  }
}

/// The summary of a part of an array. Value is double or Complex<double>.
template <class Value>
struct Moments {
  std::int64_t count;
  std::int64_t skipped;
  double squaredDeviations;  ///< From this part's own mean.
  Value sum;
  Value min;
  Value max;
};

struct Merge {
  template <class Value>
  PORTABLE Moments<Value> operator()(const Moments<Value>& a, const Moments<Value>& b) const {
    Moments<Value> both = a.count > 0 ? a : b;
    both.skipped = a.skipped + b.skipped;
    if (a.count == 0 || b.count == 0) return both;
    const auto countOfA = static_cast<double>(a.count);
    const auto countOfB = static_cast<double>(b.count);
    const double squaredGap = squaredMagnitude(a.sum / countOfA - b.sum / countOfB);
    both.count += b.count;
    both.squaredDeviations += b.squaredDeviations + squaredGap * (countOfA * countOfB / (countOfA + countOfB));
    both.sum = a.sum + b.sum;
    if (precedes(b.min, a.min)) both.min = b.min;
    if (precedes(a.max, b.max)) both.max = b.max;
    return both;
  }
};

// What one thread gathers. Most cards are 32 or 64 times slower in doubles, so there only doubles are added as such.

/// The sums of a few floats' deviations from a pivot, to about 40 bits, in float arithmetic. NaNs are left out.
template <int size>
struct FloatGroup {
  static_assert(size <= 16);

  PORTABLE explicit FloatGroup(const std::array<float, size>& values) : low(values[0]), high(values[0]) {
    UNROLL
    for (const float value : values) {
      low = std::fmin(low, value);
      high = std::fmax(high, value);
    }
    // The difference of floats within a factor of two is exact. Values further apart need no pivot.
    if ((low > 0 && high <= 2 * low) || (high < 0 && low >= 2 * high)) pivot = low;
    const float largest = std::fmax(high - pivot, pivot - low);
    isInRange = largest == 0 || std::isnan(low) || (largest > 0x1p-50F && largest < 0x1p50F);

    // A sum that starts above all its terms gives each addition's rounding error in two more operations.
    const float start = 32 * largest;
    const float startOfSquares = 2 * largest * largest;
    float sum = start;
    float squareSum = startOfSquares;
    float error = 0;
    float squareError = 0;
    UNROLL
    for (const float value : values) {
      const float deviation = std::isnan(value) ? 0 : value - pivot;
      count += std::isnan(value) ? 0 : 1;
      const float nextSum = sum + deviation;
      const float nextSquareSum = std::fma(deviation, deviation, squareSum);
      error += deviation - (nextSum - sum);
      squareError += std::fma(deviation, deviation, squareSum - nextSquareSum);
      sum = nextSum;
      squareSum = nextSquareSum;
    }
    deviations = static_cast<double>(sum - start) + error;
    squares = static_cast<double>(squareSum) - startOfSquares + squareError;
  }

  float low;
  float high;
  float pivot = 0;
  int count = 0;
  bool isInRange;  ///< False for an infinity, or if the squares would overflow or vanish. The sums are then invalid.
  double deviations;
  double squares;
};

/// Gathers Moments in one pass with no division. It measures deviations from the first value that it sees,
/// which is near enough to the mean that their squares do not cancel.
template <class T>
class Accumulator {
 public:
  Accumulator() = default;
  PORTABLE explicit Accumulator(bool skipsInfinity) : skipsInfinity_(skipsInfinity) {}

  PORTABLE void add(T value) {
    if (!accepts(value)) {
      ++skipped_;
      return;
    }
    if (count_ == 0) {
      pivot_ = convert<Wide<T>>(value);
      min_ = max_ = value;
    }
    include(value, sums_);
    ++count_;
  }

  /// The quick path: one test for the whole group, and sums that do not wait for the previous group's.
  template <int size>
  PORTABLE void addGroup(const T* values) {
    bool isPlain = count_ > 0;
    UNROLL
    for (int i = 0; i < size; ++i) isPlain &= accepts(values[i]);
    if (!isPlain) {
      UNROLL
      for (int i = 0; i < size; ++i) add(values[i]);
      return;
    }
    Sums group;
    UNROLL
    for (int i = 0; i < size; ++i) include(values[i], group);
    sums_ = {sums_.values + group.values, sums_.deviations + group.deviations, sums_.squares + group.squares};
    count_ += size;
  }

  /// As addGroup(), for single precision on a card with slow doubles.
  template <int size>
  PORTABLE void addSparingDoubles(const T* values) {
    if (addAsFloats<size>(values)) return;
    UNROLL
    for (int i = 0; i < size; ++i) add(values[i]);
  }

  PORTABLE Moments<Wide<T>> moments() const {
    const double pivotOffset = count_ > 0 ? squaredMagnitude(sums_.deviations) / static_cast<double>(count_) : 0;
    return {count_,
            skipped_,
            greaterOf(sums_.squares - pivotOffset, 0.0),
            sums_.values,
            convert<Wide<T>>(min_),
            convert<Wide<T>>(max_)};
  }

 private:
  struct Sums {
    Wide<T> values{};
    Wide<T> deviations{};
    double squares = 0;
  };

  template <class Part>
  PORTABLE bool accepts(Part value) const {
    if constexpr (isComplexValue<Part>) {
      return accepts(value.re) && accepts(value.im);
    } else {
      using Limits = std::numeric_limits<Part>;
      return std::abs(value) <= (skipsInfinity_ ? Limits::max() : Limits::infinity());
    }
  }

  template <int size>
  PORTABLE bool addAsFloats(const float* values) {
    std::array<float, size> copy{};
    UNROLL
    for (int i = 0; i < size; ++i) copy[i] = values[i];
    const FloatGroup<size> group(copy);
    if (!group.isInRange) return false;
    if (group.count > 0) {
      if (count_ == 0) pivot_ = min_ = max_ = group.low;
      min_ = lesserOf(min_, group.low);
      max_ = greaterOf(max_, group.high);
      includeGroup(group, pivot_, sums_.values, sums_.deviations);
    }
    count_ += group.count;
    skipped_ += size - group.count;
    return true;
  }

  template <int size>
  PORTABLE bool addAsFloats(const Complex<float>* values) {
    std::array<float, size> realParts{};
    std::array<float, size> imaginaryParts{};
    bool isPlain = count_ > 0;
    UNROLL
    for (int i = 0; i < size; ++i) {
      isPlain &= accepts(values[i]);
      realParts[i] = values[i].re;
      imaginaryParts[i] = values[i].im;
    }
    const FloatGroup<size> real(realParts);
    const FloatGroup<size> imaginary(imaginaryParts);
    if (!isPlain || !real.isInRange || !imaginary.isInRange) return false;
    includeGroup(real, pivot_.re, sums_.values.re, sums_.deviations.re);
    includeGroup(imaginary, pivot_.im, sums_.values.im, sums_.deviations.im);
    UNROLL
    for (int i = 0; i < size; ++i) widenRange(values[i]);
    count_ += size;
    return true;
  }

  template <int size>
  PORTABLE void includeGroup(const FloatGroup<size>& group, double pivot, double& values, double& deviations) {
    const double count = group.count;
    const double own = group.pivot;
    const double gap = own - pivot;
    const double moved = group.deviations + count * gap;
    values += group.deviations + count * own;
    deviations += moved;
    sums_.squares += group.squares + gap * (group.deviations + moved);
  }

  PORTABLE void widenRange(T value) {
    min_ = precedes(value, min_) ? value : min_;
    max_ = precedes(max_, value) ? value : max_;
  }

  PORTABLE void include(T value, Sums& sums) {
    const auto wide = convert<Wide<T>>(value);
    const Wide<T> deviation = wide - pivot_;
    sums = {sums.values + wide, sums.deviations + deviation, sums.squares + squaredMagnitude(deviation)};
    widenRange(value);
  }

  Sums sums_;
  Wide<T> pivot_{};
  std::int64_t count_ = 0;
  std::int64_t skipped_ = 0;
  T min_{};
  T max_{};
  bool skipsInfinity_ = false;
};

/// The sums of integers are exact, for up to 2^31 of them.
template <std::integral T>
class Accumulator<T> {
 public:
  Accumulator() = default;
  PORTABLE explicit Accumulator(bool /*skipsInfinity*/) {}

  PORTABLE void add(T value) { addGroup<1>(&value); }

  template <int size>
  PORTABLE void addGroup(const T* values) {
    // The narrowest types that hold a group's sums.
    using Number = std::conditional_t<(sizeof(T) < 4), std::int32_t, std::int64_t>;
    using Square = std::make_unsigned_t<Number>;
    Number sum = 0;
    std::conditional_t<sizeof(T) == 1, Square, std::conditional_t<sizeof(T) == 2, std::uint64_t, Huge>> squares = 0;
    UNROLL
    for (int i = 0; i < size; ++i) {
      const Number value = values[i];  // NOLINT(bugprone-signed-char-misuse): it is a number.
      const auto length = static_cast<std::uint32_t>(value < 0 ? -value : value);
      sum += value;
      squares += static_cast<Square>(length) * length;
      min_ = lesserOf(min_, values[i]);
      max_ = greaterOf(max_, values[i]);
    }
    sum_ += sum;
    squares_ += squares;
    count_ += size;
  }

  PORTABLE Moments<double> moments() const {
    const auto length = static_cast<std::uint64_t>(sum_ < 0 ? -sum_ : sum_);
    const Huge spread = squares_ * static_cast<std::uint64_t>(count_) - Huge{length} * length;
    const double rounded = static_cast<double>(static_cast<std::uint64_t>(spread >> 64)) * 0x1p64 +
                           static_cast<double>(static_cast<std::uint64_t>(spread));
    return {count_,
            0,
            count_ > 0 ? rounded / static_cast<double>(count_) : 0,
            static_cast<double>(sum_),
            static_cast<double>(min_),
            static_cast<double>(max_)};
  }

 private:
  using Huge = __uint128_t;

  Huge squares_ = 0;
  std::int64_t sum_ = 0;
  std::int64_t count_ = 0;
  T min_ = std::numeric_limits<T>::max();
  T max_ = std::numeric_limits<T>::lowest();
};

}  // namespace inventor_cuda::algorithms
