#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace inventor_cuda::algorithms {

/// A result that is larger than this is evicted from the CPU's cache before anything reads it.
inline constexpr std::size_t mostCachedBytes = 32 << 20;

/// Like memcpy, but the processor does not first read the lines that it is about to overwrite.
inline void copyPastCache(void* destination, const void* source, std::size_t bytes) {
  auto* const to = static_cast<std::byte*>(destination);
  const auto* const from = static_cast<const std::byte*>(source);
  std::size_t done = 0;
#ifdef __SSE2__
  constexpr std::size_t width = sizeof(__m128i);
  done = std::min(-reinterpret_cast<std::uintptr_t>(to) % width, bytes);
  if (done > 0) std::memcpy(to, from, done);
  for (; done + width <= bytes; done += width)
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
#endif
  if (done < bytes) std::memcpy(to + done, from + done, bytes - done);
}

/// Until a thread calls this, other threads may not see what it wrote with copyPastCache().
inline void finishCopiesPastCache() {
#ifdef __SSE2__
  _mm_sfence();
#endif
}

}  // namespace inventor_cuda::algorithms
