#pragma once

#include <cstdint>

#include "interop/Buffer.h"

namespace inventor_cuda::algorithms {

/// Replaces each number by the sum up to and with it, and waits for the total. Only that can exceed 32 bits.
std::uint64_t sumPrefixes(Stream stream, std::uint32_t* numbers, std::int64_t count, Buffer& scratch);

/// For a count that follows the data: a drag should not allocate in every frame.
template <class T>
T* reserveRoomFor(Buffer& buffer, Stream stream, std::int64_t count) {
  const std::size_t bytes = sizeof(T) * count;
  const bool fits = bytes > 0 && isGoodFit(buffer.capacity(), bytes);
  return static_cast<T*>(buffer.reserve(stream.context(), fits ? buffer.capacity() : bytes + bytes / 8 + 16));
}

}  // namespace inventor_cuda::algorithms
