#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "algorithms/core/Portable.h"

/// The calculator's arithmetic, written once. The CPU compiles it here, and NVRTC gets it as text.
namespace inventor_cuda::algorithms::calculator {

// clang-format off
ALSO_AS_TEXT(wholeSource,
/// Rounded towards zero and kept within `limit`, with 0 for NaN, so that no conversion is undefined.
template <class Integer, class Real>
PORTABLE Integer toWhole(Real number, Real limit) {
  return number >= limit ? Integer(limit) : number <= -limit ? -Integer(limit) : number > -limit ? Integer(number) : 0;
}

template <class Real>
PORTABLE long long bitsOf(Real number) {
  return toWhole<long long>(number, Real(0x1p62));
}
)

/// X(code, name, arguments, result), where the arguments are p, q and r. Scripts can call the named operations.
#define CALCULATOR_OPERATIONS(X)                                            \
  X(NEGATE, "", 1, -p)                                                      \
  X(NOT, "", 1, p == 0)                                                     \
  X(COMPLEMENT, "", 1, ~bitsOf(p))                                          \
  X(ADD, "", 2, p + q)                                                      \
  X(SUBTRACT, "", 2, p - q)                                                 \
  X(MULTIPLY, "", 2, (p) * (q))                                             \
  X(DIVIDE, "", 2, p / q)                                                   \
  X(LESS, "", 2, p < q)                                                     \
  X(LESS_EQUAL, "", 2, p <= q)                                              \
  X(GREATER, "", 2, p > q)                                                  \
  X(GREATER_EQUAL, "", 2, p >= q)                                           \
  X(EQUAL, "", 2, p == q)                                                   \
  X(NOT_EQUAL, "", 2, p != q)                                               \
  X(AND, "", 2, p != 0 && q != 0)                                           \
  X(OR, "", 2, p != 0 || q != 0)                                            \
  X(BIT_AND, "", 2, bitsOf(p) & bitsOf(q))                                  \
  X(BIT_OR, "", 2, bitsOf(p) | bitsOf(q))                                   \
  X(BIT_XOR, "", 2, bitsOf(p) ^ bitsOf(q))                                  \
  X(SHIFT_LEFT, "", 2, floor(ldexp(trunc(p), toWhole<int>(q, Real(999)))))  \
  X(SHIFT_RIGHT, "", 2, floor(ldexp(trunc(p), -toWhole<int>(q, Real(99))))) \
  X(SELECT, "where", 3, p != 0 ? q : r)                                     \
  X(ABS, "abs", 1, fabs(p))                                                 \
  X(SIGN, "sign", 1, p > 0 ? 1 : p < 0 ? -1 : p)                            \
  X(FLOOR, "floor", 1, floor(p))                                            \
  X(CEIL, "ceil", 1, ceil(p))                                               \
  X(ROUND, "round", 1, round(p))                                            \
  X(RINT, "rint", 1, rint(p))                                               \
  X(TRUNC, "trunc", 1, trunc(p))                                            \
  X(FRACT, "fract", 1, p - floor(p))                                        \
  X(FMOD, "fmod", 2, fmod(p, q))                                            \
  X(MOD, "mod", 2, fmod(p, q) * q < 0 ? fmod(p, q) + q : fmod(p, q))        \
  X(MIN, "min", 2, q < p || isnan(q) ? q : p)                               \
  X(MAX, "max", 2, q > p || isnan(q) ? q : p)                               \
  X(CLAMP, "clamp", 3, p < q ? q : p > r ? r : p)                           \
  X(MIX, "mix", 3, r == 0 ? p : p + r * (q - p))                            \
  X(STEP, "step", 2, q >= p)                                                \
  X(COPYSIGN, "copysign", 2, copysign(p, q))                                \
  X(IS_NAN, "isnan", 1, isnan(p))                                           \
  X(IS_INF, "isinf", 1, isinf(p) != 0)                                      \
  X(IS_FINITE, "isfinite", 1, isfinite(p))                                  \
  X(SQRT, "sqrt", 1, sqrt(p))                                               \
  X(CBRT, "cbrt", 1, cbrt(p))                                               \
  X(HYPOT, "hypot", 2, hypot(p, q))                                         \
  X(POW, "pow", 2, pow(p, q))                                               \
  X(EXP, "exp", 1, exp(p))                                                  \
  X(EXP2, "exp2", 1, exp2(p))                                               \
  X(EXPM1, "expm1", 1, expm1(p))                                            \
  X(LOG, "log", 1, log(p))                                                  \
  X(LOG2, "log2", 1, log2(p))                                               \
  X(LOG10, "log10", 1, log10(p))                                            \
  X(LOG1P, "log1p", 1, log1p(p))                                            \
  X(SIN, "sin", 1, sin(p))                                                  \
  X(COS, "cos", 1, cos(p))                                                  \
  X(TAN, "tan", 1, tan(p))                                                  \
  X(ASIN, "asin", 1, asin(p))                                               \
  X(ACOS, "acos", 1, acos(p))                                               \
  X(ATAN, "atan", 1, atan(p))                                               \
  X(ATAN2, "atan2", 2, atan2(p, q))                                         \
  X(SINH, "sinh", 1, sinh(p))                                               \
  X(COSH, "cosh", 1, cosh(p))                                               \
  X(TANH, "tanh", 1, tanh(p))                                               \
  X(ASINH, "asinh", 1, asinh(p))                                            \
  X(ACOSH, "acosh", 1, acosh(p))                                            \
  X(ATANH, "atanh", 1, atanh(p))                                            \
  X(ERF, "erf", 1, erf(p))                                                  \
  X(ERFC, "erfc", 1, erfc(p))
// clang-format on

enum class Code : std::uint8_t {
#define AS_CODE(code, name, arguments, result) code,
  CALCULATOR_OPERATIONS(AS_CODE)
#undef AS_CODE
  // These are not arithmetic. All but CONSTANT have an `index`, which selects a number (t, u, v), an axis or an input.
  CONSTANT,
  NUMBER,
  POSITION,
  LENGTH,
  FREQUENCY,
  LOAD,
  // These convert like SoCudaConvert, to the ElementType in `part`. SCALE finds its scale and shift in the numbers at
  // `index` and `index + 1`.
  CAST,
  SCALE,
};

struct Operation {
  std::string_view name;
  int arguments;
  std::string_view result;
};

inline constexpr std::array operations{
#define AS_ENTRY(code, name, arguments, result) Operation{name, arguments, #result},
    CALCULATOR_OPERATIONS(AS_ENTRY)
#undef AS_ENTRY
};

constexpr bool isArithmetic(Code code) { return code < Code::CONSTANT; }
constexpr bool worksOnBits(Code code) {
  return code == Code::COMPLEMENT || (code >= Code::BIT_AND && code <= Code::SHIFT_RIGHT);
}
constexpr const Operation& operationOf(Code code) { return operations.at(static_cast<std::size_t>(code)); }

/// Applies an operation to `count` sets of arguments. For an argument that it lacks, pass any of the others.
template <class Real>
void applyOnHost(Code code, const Real* ps, const Real* qs, const Real* rs, Real* results, int count);

}  // namespace inventor_cuda::algorithms::calculator
