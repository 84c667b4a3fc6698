#include "algorithms/core/Elements.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/segment/BitMask.h"

namespace inventor_cuda::algorithms {
namespace {

struct PackBytes {
  PORTABLE void operator()(std::int64_t word, std::int64_t y, std::int64_t z) const {
    const std::uint8_t* const first = bytes + grid.sampleAt(32 * word, y, z);
    const std::int64_t count = grid.size[0] - 32 * word;
    std::array<Four<std::uint32_t>, 2> all{};
    if (count >= 32 && reinterpret_cast<std::uintptr_t>(first) % 16 == 0) {
      all = *reinterpret_cast<const decltype(all)*>(first);
    } else {
      UNROLL
      for (int index = 0; index < 32; ++index)
        all[index / 16].at[index / 4 % 4] |= std::uint32_t{index < count ? first[index] : std::uint8_t{}}
                                             << index % 4 * 8;
    }
    std::uint32_t bits = 0;
    std::uint32_t ones = 0;
    std::uint32_t zeros = 0;
    UNROLL
    for (int index = 0; index < 8; ++index) {
      const std::uint32_t four = all[index / 4].at[index % 4];
      // 1 in each byte that is not 0. The product brings those four bits side by side.
      const std::uint32_t flags = ((((four & 0x7f7f7f7f) + 0x7f7f7f7f) | four) >> 7) & 0x01010101;
      bits |= (flags * 0x10204080 >> 28) << 4 * index;
      ones |= four;
      zeros |= ~four & flags * 255;
    }
    grid.words[grid.wordAt(32 * word, y, z)] = bits;
    const std::uint32_t pairs = ((ones | ones >> 8) & 0x00ff00ff) | ((zeros | zeros << 8) & 0xff00ff00);
    if (bits != 0) setBitsAtomically(*seen, (pairs | pairs >> 16) & 0xffff);
  }

  BitGrid grid;
  const std::uint8_t* bytes;
  /// The bits that are set in some byte, and above them those that are clear in some byte that is not 0.
  std::uint32_t* seen;
};

struct PackElements {
  PORTABLE void operator()(std::int64_t word, std::int64_t y, std::int64_t z) const {
    const std::int64_t first = grid.sampleAt(32 * word, y, z);
    const auto count = static_cast<int>(lesserOf<std::int64_t>(grid.size[0] - 32 * word, 32));
    grid.words[grid.wordAt(32 * word, y, z)] = visitType(elements.type, [&](auto tag) {
      std::uint32_t bits = 0;
      NO_UNROLL
      for (int index = 0; index < count; ++index)
        bits |= std::uint32_t{isSet(elements.at(tag, first + index))} << index;
      return bits;
    });
  }

  template <class T>
  static PORTABLE bool isSet(T value) {
    if constexpr (isComplexValue<T>) {
      return (value.re != 0 || value.im != 0) && !std::isnan(value.re) && !std::isnan(value.im);
    } else if constexpr (std::is_integral_v<T>) {
      return value != 0;
    } else {
      return value < 0 || value > 0;
    }
  }

  BitGrid grid;
  ElementReader elements;
};

struct InvertBits {
  PORTABLE void operator()(std::int64_t word, std::int64_t y, std::int64_t z) const {
    std::uint32_t& bits = grid.words[grid.wordAt(32 * word, y, z)];
    bits = y < grid.size[1] ? ~bits & grid.validBits(word) : 0;
  }

  BitGrid grid;
};

struct UnpackBits {
  PORTABLE void operator()(std::int64_t four, std::int64_t y, std::int64_t z) const {
    const std::int64_t x = 4 * four;
    const std::uint32_t bits = grid.words[grid.wordAt(x, y, z + firstSlice)] >> (x & 31);
    const std::int64_t first = grid.sampleAt(x, y, z);
    Four<std::uint8_t> values{};
    UNROLL
    for (int index = 0; index < 4; ++index) values.at[index] = (bits >> index & 1) * value;
    if (type <= ElementType::INT8) return values.storeAt(static_cast<std::uint8_t*>(result) + first, grid.size[0] - x);
    NO_UNROLL
    for (int index = 0; index < 4 && x + index < grid.size[0]; ++index)
      storeAs(type, result, first + index, static_cast<float>((bits >> index & 1) * value));
  }

  BitGrid grid;
  std::int64_t firstSlice;
  ElementType type;
  void* result;
  std::uint8_t value;
};

}  // namespace

void BitMask::reset(Stream stream, const Dimensions& size) {
  grid_ = BitGrid(size);
  const std::size_t bytes = grid_.byteCount() + sizeof(*seenBits());
  grid_.words = static_cast<std::uint32_t*>(memory_.reserve(stream.context(), bytes)) + grid_.margin();
  stream.context().zero(stream.handle(), memory_.data(), bytes);
}

void BitMask::pack(Stream stream, const ConstArrayView& array) {
  reset(stream, array.layout.dimensions);
  if (sizeOf(array.layout.type) > 1)
    return forEach(stream, grid_.usedWords(), PackElements{grid_, ElementReader(array)});
  forEach(stream, grid_.usedWords(), PackBytes{grid_, static_cast<const std::uint8_t*>(array.data), seenBits()});
}

std::optional<std::uint8_t> BitMask::onlyValue(Stream stream) const {
  std::uint32_t seen = 0;
  stream.download(&seen, seenBits(), sizeof(seen));
  return (seen & seen >> 8) == 0 ? std::optional(static_cast<std::uint8_t>(seen)) : std::nullopt;
}

void BitMask::invert(Stream stream) {
  forEach(stream, {grid_.pitch, grid_.size[1] + 1, grid_.size[2]}, InvertBits{grid_});
}

void BitMask::unpack(Stream stream, const ArrayView& result, std::uint8_t value, std::int64_t firstSlice) const {
  forEach(stream, inFours(result.layout.dimensions),
          UnpackBits{grid_, firstSlice, result.layout.type, result.data, value});
}

}  // namespace inventor_cuda::algorithms
