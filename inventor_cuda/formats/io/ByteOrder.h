#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>

#include "interop/Error.h"

namespace inventor_cuda {

static_assert(std::endian::native == std::endian::little, "the formats assume a little-endian host, as CUDA does");

/// Numbers at offsets in a header.
struct HeaderBytes {
  template <class Number>
  Number at(std::size_t offset) const {
    std::array<char, sizeof(Number)> word{};
    if (offset > bytes.size() || bytes.size() - offset < word.size())
      throw Error("the file is truncated in its header");
    std::memcpy(word.data(), bytes.data() + offset, word.size());
    if (isBigEndian) std::ranges::reverse(word);
    return std::bit_cast<Number>(word);
  }

  std::string_view bytes;
  bool isBigEndian = false;
};

inline bool holdsAt(std::string_view bytes, std::size_t offset, std::string_view signature) {
  return offset <= bytes.size() && bytes.substr(offset).starts_with(signature);
}

}  // namespace inventor_cuda
