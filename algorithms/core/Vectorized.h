#pragma once

namespace inventor_cuda::algorithms {

#ifdef __x86_64__
namespace detail {

template <class Loops>
__attribute__((target("avx2,fma"), flatten)) void runWithAvx2(const Loops& loops) {
  loops();
}

/// Few CPUs need this version, and marking it cold makes it quick to compile.
template <class Loops>
__attribute__((cold, noinline)) void runWithoutAvx2(const Loops& loops) {
  loops();
}

}  // namespace detail
#endif

/// Runs loops on the CPU as compiled for its wide vector instructions, which a build for any x86-64 cannot assume.
/// Call it from a .cpp file, and inside a parallel region, not around one.
template <class Loops>
void vectorized(const Loops& loops) {
#ifdef __x86_64__
  const bool hasAvx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  hasAvx2 ? detail::runWithAvx2(loops) : detail::runWithoutAvx2(loops);
#else
  loops();
#endif
}

}  // namespace inventor_cuda::algorithms
