// glibc has vector forms of these functions, and declares them only under -ffast-math, which would break NaN.
#include <features.h>

#if defined(__x86_64__) && !defined(__clang__) && defined(__GLIBC__) && __GLIBC_MINOR__ >= 35
#define VECTOR_FORM extern "C" __attribute__((simd("notinbranch")))
#define WITH_ONE(name)                      \
  VECTOR_FORM double name(double) noexcept; \
  VECTOR_FORM float name##f(float) noexcept
#define WITH_TWO(name)                              \
  VECTOR_FORM double name(double, double) noexcept; \
  VECTOR_FORM float name##f(float, float) noexcept
// clang-format off
WITH_ONE(sin); WITH_ONE(cos); WITH_ONE(tan); WITH_ONE(asin); WITH_ONE(acos); WITH_ONE(atan); WITH_TWO(atan2);
WITH_ONE(sinh); WITH_ONE(cosh); WITH_ONE(tanh); WITH_ONE(asinh); WITH_ONE(acosh); WITH_ONE(atanh);
WITH_ONE(exp); WITH_ONE(exp2); WITH_ONE(expm1); WITH_ONE(log); WITH_ONE(log2); WITH_ONE(log10); WITH_ONE(log1p);
WITH_ONE(cbrt); WITH_TWO(hypot); WITH_TWO(pow); WITH_ONE(erf); WITH_ONE(erfc);
// clang-format on
#endif

#include <math.h>  // NOLINT(modernize-deprecated-headers): it has the overloads without std::, as CUDA does.

#include <algorithm>

#include "algorithms/calculator/Operations.h"
#include "algorithms/core/Vectorized.h"

namespace inventor_cuda::algorithms::calculator {
namespace {

/// The last few samples are padded to this length, since scalar math functions round differently from vector ones.
constexpr int packLength = 8;

template <class Real, class Function>
void applyToAll(const Real* ps, const Real* qs, const Real* rs, Real* results, int count, Function function) {
  const auto applyToPacks = [=](const Real* p, const Real* q, const Real* r, Real* to, int packs) {
    vectorized([=] {
#pragma omp simd
      for (int lane = 0; lane < packs * packLength; ++lane) to[lane] = function(p[lane], q[lane], r[lane]);
    });
  };
  const int done = count / packLength * packLength;
  std::array<std::array<Real, packLength>, 4> rest;  // NOLINT(*-member-init): only if there is one.
  if (done < count) {
    rest = {};
    for (int index = 0; const Real* from : {ps, qs, rs}) std::copy(from + done, from + count, rest.at(index++).begin());
  }
  for (const bool isRest : {false, true}) {
    applyToPacks(isRest ? rest[0].data() : ps, isRest ? rest[1].data() : qs, isRest ? rest[2].data() : rs,
                 isRest ? rest[3].data() : results, isRest ? (done < count ? 1 : 0) : count / packLength);
  }
  std::copy_n(rest[3].begin(), count - done, results + done);
}

}  // namespace

template <class Real>
void applyOnHost(Code code, const Real* ps, const Real* qs, const Real* rs, Real* results, int count) {
  switch (code) {
#define AS_CASE(code, name, arguments, result)                                                                   \
  case Code::code:                                                                                               \
    return applyToAll(ps, qs, rs, results, count, [](Real p, [[maybe_unused]] Real q, [[maybe_unused]] Real r) { \
      return static_cast<Real>(result);                                                                          \
    });
    CALCULATOR_OPERATIONS(AS_CASE)
#undef AS_CASE
    default: break;
  }
}

template void applyOnHost(Code, const float*, const float*, const float*, float*, int);
template void applyOnHost(Code, const double*, const double*, const double*, double*, int);

}  // namespace inventor_cuda::algorithms::calculator
