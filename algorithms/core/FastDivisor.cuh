#pragma once

#include <bit>
#include <cstdint>

namespace inventor_cuda::algorithms {

/// Divides numbers below 2^31 by a multiplication and a shift. A GPU has no instruction for division.
class FastDivisor {
 public:
  explicit FastDivisor(std::uint32_t divisor)
      : divisor_(divisor),
        shift_(std::bit_width(divisor - 1)),
        factor_(static_cast<std::uint32_t>((((std::uint64_t{1} << shift_) - divisor) << 32) / divisor + 1)) {}

  /// Replaces `number` by the quotient, and returns the remainder.
  __device__ std::uint32_t takeRemainder(std::uint32_t& number) const {
    const std::uint32_t quotient = (__umulhi(number, factor_) + number) >> shift_;
    const std::uint32_t remainder = number - quotient * divisor_;
    number = quotient;
    return remainder;
  }

 private:
  std::uint32_t divisor_;
  std::uint32_t shift_;
  std::uint32_t factor_;
};

}  // namespace inventor_cuda::algorithms
