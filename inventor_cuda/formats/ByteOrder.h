#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <span>

namespace inventor_cuda {

static_assert(std::endian::native == std::endian::little, "the formats assume a little-endian host, as CUDA does");

inline void reverseEachWord(std::span<std::byte> bytes, std::size_t wordBytes) {
  for (std::size_t start = 0; wordBytes > 1 && start < bytes.size(); start += wordBytes) {
    std::ranges::reverse(bytes.subspan(start, wordBytes));
  }
}

}  // namespace inventor_cuda
