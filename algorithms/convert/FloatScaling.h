#pragma once

#include <cmath>

#include "algorithms/convert/HostConvert.h"
#include "algorithms/core/Elements.h"

namespace inventor_cuda::algorithms {

/// Computes convert() of a Scaling's result in float arithmetic, since most cards are 32 or 64 times slower in doubles.
/// It tracks each rounding error, and so detects the few values that are too near a rounding tie.
class FloatScaling {
 public:
  /// Whether the scale and the shift can each be held as the sum of two floats.
  static bool suits(Scaling scaling) {
    const auto fits = [](double number) {
      return number == 0 || (std::abs(number) > 0x1p-60 && std::abs(number) < 0x1p60);
    };
    return fits(scaling.scale) && fits(scaling.shift);
  }

  explicit FloatScaling(Scaling scaling)
      : scale_(static_cast<float>(scaling.scale)),
        restOfScale_(static_cast<float>(scaling.scale - scale_)),
        shift_(static_cast<float>(scaling.shift)),
        restOfShift_(static_cast<float>(scaling.shift - shift_)) {}

  /// Returns false if the value needs double arithmetic. `To` is float or an integer.
  template <class To>
  PORTABLE bool apply(float value, To& result) const {
#ifdef __CUDA_ARCH__
    const float product = __fmul_rn(value, scale_);  // Never fused into the sum, which would hide its rounding.
#else
    const float product = value * scale_;
#endif
    const float sum = product + shift_;
    const float added = sum - product;
    const float error = std::fma(value, restOfScale_, std::fma(value, scale_, -product)) +
                        (((product - (sum - added)) + (shift_ - added)) + restOfShift_);
    const bool isExact =
        error == 0 && restOfShift_ == 0 && (value == 0 || (restOfScale_ == 0 && std::abs(product) > 0x1p-90F));
    const float doubt = 0x1p-44F * (std::abs(product) + std::abs(shift_)) + 0x1p-120F;
    if constexpr (std::is_integral_v<To>) {
      const float nearest = std::rint(sum);
      // A float cannot hold the limits of 32-bit integers exactly.
      if constexpr (sizeof(To) < 4) {
        result = convert<To>(nearest);
      } else {
        result = static_cast<To>(std::isnan(sum) ? 0 : clamped(nearest, std::is_signed_v<To> ? -0x1p30F : 0, 0x1p30F));
        if (std::abs(nearest) > 0x1p30F) return false;
      }
      return isExact || std::abs(sum - nearest + error) + doubt < 0.4999999F || std::isnan(value);
    } else {
      result = isExact ? sum : sum + (error + doubt);
      return isExact || result == sum + (error - doubt) || std::isnan(value);
    }
  }

 private:
  float scale_;
  float restOfScale_;
  float shift_;
  float restOfShift_;
};

}  // namespace inventor_cuda::algorithms
