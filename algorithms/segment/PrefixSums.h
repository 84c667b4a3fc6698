#pragma once

#include <cstdint>

#include "interop/Buffer.h"

namespace inventor_cuda::algorithms {

/// Replaces the numbers by their inclusive prefix sums, and waits for the total. Only the total can exceed 32 bits.
std::uint64_t sumPrefixes(Stream stream, std::uint32_t* numbers, std::int64_t count, Buffer& scratch);

/// Reserves spare room for a count that depends on the data, so that a drag does not allocate in every frame.
template <class T>
T* reserveRoomFor(Buffer& buffer, Stream stream, std::int64_t count) {
  const std::size_t bytes = sizeof(T) * count;
  const bool fits = bytes > 0 && isGoodFit(buffer.capacity(), bytes);
  return static_cast<T*>(buffer.reserve(stream.context(), fits ? buffer.capacity() : bytes + bytes / 8 + 16));
}

}  // namespace inventor_cuda::algorithms
