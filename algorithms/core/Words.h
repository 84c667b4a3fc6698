#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <type_traits>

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

/// Whether the condition holds for any active thread of the warp.
PORTABLE bool holdsInWarp(bool condition) {
#ifdef __CUDA_ARCH__
  return __any_sync(__activemask(), condition);
#else
  return condition;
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

/// The place of the highest bit that is set.
PORTABLE int highestBit(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return 31 - __clz(static_cast<int>(bits));
#else
  return 31 - std::countl_zero(bits);
#endif
}

// The functions below are relaxed atomics on unsigned words of 32 and 64 bits: they order no other memory accesses.

template <class Word>
using SameAs = std::type_identity_t<Word>;

template <class Word>
PORTABLE auto* cudaWord(Word& word) {
  return reinterpret_cast<std::conditional_t<sizeof(Word) == 8, unsigned long long, unsigned>*>(&word);
}

/// An atomic load. Another thread may have changed the word since.
template <class Word>
PORTABLE Word peek(Word& word) {
#ifdef __CUDA_ARCH__
  return __ldcg(&word);
#else
  return std::atomic_ref(word).load(std::memory_order_relaxed);
#endif
}

template <class Word>
PORTABLE void poke(Word& word, SameAs<Word> value) {
#ifdef __CUDA_ARCH__
  __stcg(&word, value);
#else
  std::atomic_ref(word).store(value, std::memory_order_relaxed);
#endif
}

/// Returns the word as it was.
template <class Word>
PORTABLE Word replaceIfEqual(Word& word, SameAs<Word> expected, SameAs<Word> value) {
#ifdef __CUDA_ARCH__
  return atomicCAS(cudaWord(word), expected, value);
#else
  std::atomic_ref(word).compare_exchange_strong(expected, value, std::memory_order_relaxed);
  return expected;
#endif
}

template <class Word>
PORTABLE void lowerAtomically(Word& word, SameAs<Word> value) {
#ifdef __CUDA_ARCH__
  atomicMin(cudaWord(word), value);
#else
  Word seen = peek(word);
  while (value < seen && !std::atomic_ref(word).compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
#endif
}

template <class Word>
PORTABLE void raiseAtomically(Word& word, SameAs<Word> value) {
#ifdef __CUDA_ARCH__
  atomicMax(cudaWord(word), value);
#else
  Word seen = peek(word);
  while (value > seen && !std::atomic_ref(word).compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
#endif
}

/// Returns the word as it was.
template <class Word>
PORTABLE Word addAtomically(Word& word, SameAs<Word> amount) {
#ifdef __CUDA_ARCH__
  return atomicAdd(cudaWord(word), amount);
#else
  return std::atomic_ref(word).fetch_add(amount, std::memory_order_relaxed);
#endif
}

template <class Word>
PORTABLE void setBitsAtomically(Word& word, SameAs<Word> bits) {
  if ((bits & ~peek(word)) == 0) return;
#ifdef __CUDA_ARCH__
  atomicOr(cudaWord(word), bits);
#else
  std::atomic_ref(word).fetch_or(bits, std::memory_order_relaxed);
#endif
}

}  // namespace inventor_cuda::algorithms
