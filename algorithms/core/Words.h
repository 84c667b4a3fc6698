#pragma once

#include <atomic>
#include <bit>
#include <cstdint>

#include "algorithms/core/Portable.h"

/// Bit counts and atomics, which each processor spells in its own way.
namespace inventor_cuda::algorithms {

PORTABLE int countBits(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return std::popcount(bits);
#endif
}

/// The place of the lowest bit that is set.
PORTABLE int lowestBit(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(bits)) - 1;
#else
  return std::countr_zero(bits);
#endif
}

PORTABLE std::uint32_t bitsOf(float number) {
#ifdef __CUDA_ARCH__
  return __float_as_uint(number);
#else
  return std::bit_cast<std::uint32_t>(number);
#endif
}

PORTABLE float floatOf(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __uint_as_float(bits);
#else
  return std::bit_cast<float>(bits);
#endif
}

/// A value that the word has had, while other threads may be writing it.
PORTABLE std::uint64_t peek(std::uint64_t& word) {
#ifdef __CUDA_ARCH__
  return __ldcg(&word);
#else
  return std::atomic_ref(word).load(std::memory_order_relaxed);
#endif
}

PORTABLE void lowerAtomically(std::uint64_t& word, std::uint64_t value) {
#ifdef __CUDA_ARCH__
  atomicMin(reinterpret_cast<unsigned long long*>(&word), value);
#else
  std::uint64_t seen = peek(word);
  while (value < seen && !std::atomic_ref(word).compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
#endif
}

/// Returns the count as it was.
PORTABLE std::uint64_t countAtomically(std::uint64_t& count) {
#ifdef __CUDA_ARCH__
  return atomicAdd(reinterpret_cast<unsigned long long*>(&count), 1);
#else
  return std::atomic_ref(count).fetch_add(1, std::memory_order_relaxed);
#endif
}

}  // namespace inventor_cuda::algorithms
