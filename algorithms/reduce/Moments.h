#pragma once

#include <cmath>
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
    } else if constexpr (std::is_integral_v<Part>) {
      return true;
    } else {
      using Limits = std::numeric_limits<Part>;
      return std::abs(value) <= (skipsInfinity_ ? Limits::max() : Limits::infinity());
    }
  }

  PORTABLE void include(T value, Sums& sums) {
    const auto wide = convert<Wide<T>>(value);
    const Wide<T> deviation = wide - pivot_;
    sums = {sums.values + wide, sums.deviations + deviation, sums.squares + squaredMagnitude(deviation)};
    min_ = precedes(value, min_) ? value : min_;
    max_ = precedes(max_, value) ? value : max_;
  }

  Sums sums_;
  Wide<T> pivot_{};
  std::int64_t count_ = 0;
  std::int64_t skipped_ = 0;
  T min_{};
  T max_{};
  bool skipsInfinity_ = false;
};

}  // namespace inventor_cuda::algorithms
