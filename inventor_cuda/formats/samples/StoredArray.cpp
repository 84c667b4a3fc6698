#include "inventor_cuda/formats/samples/StoredArray.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

namespace inventor_cuda {
namespace {

constexpr std::int64_t fewestForThreads = 1 << 16;

template <std::size_t wordBytes>
void reverseWords(char* bytes, std::int64_t count) {
#pragma omp parallel for if (count > fewestForThreads)
  for (std::int64_t word = 0; word < count; ++word)
    std::reverse(bytes + word * wordBytes, bytes + (word + 1) * wordBytes);
}

void reverseEachWord(char* bytes, std::int64_t count, std::size_t wordBytes) {
  if (wordBytes == 2) reverseWords<2>(bytes, count);
  if (wordBytes == 3) reverseWords<3>(bytes, count);
  if (wordBytes == 4) reverseWords<4>(bytes, count);
  if (wordBytes == 8) reverseWords<8>(bytes, count);
}

/// From the end, so that no word is overwritten before it is read.
template <class Word, std::size_t wordBytes = sizeof(Word), class Convert>
void widenInPlace(char* bytes, std::int64_t count, const Convert& convert) {
  for (std::int64_t index = count - 1; index >= 0; --index) {
    Word word{};
    std::memcpy(&word, bytes + index * wordBytes, wordBytes);
    const auto wide = convert(word);
    std::memcpy(bytes + index * sizeof(wide), &wide, sizeof(wide));
  }
}

float fromHalf(std::uint16_t half) {
  const std::uint32_t sign = (half & 0x8000U) << 16;
  const std::uint32_t shifted = (half & 0x7fffU) << 13;
  if ((half & 0x7c00U) == 0x7c00U) return std::bit_cast<float>(sign | 0x7f800000U | shifted);
  // The product moves the exponent's bias, and is exact for subnormal numbers too.
  return std::bit_cast<float>(sign | shifted) * 0x1p112F;
}

template <class Integer>
void widenLongIntegers(char* bytes, std::int64_t count, FileFacts& facts) {
  std::optional<Integer> rounded;
  widenInPlace<Integer>(bytes, count, [&](Integer value) {
    const auto wide = static_cast<double>(value);
    if (std::abs(wide) >= 0x1p53 && static_cast<long double>(wide) != static_cast<long double>(value)) rounded = value;
    return wide;
  });
  const auto tellsOfRounding = [](const std::string& notice) { return notice.starts_with("64-bit"); };
  if (rounded && std::ranges::none_of(facts.notices, tellsOfRounding)) {
    facts.notices.push_back(
        fmt::format("64-bit integers are read as DOUBLE, which rounds some of this file's, such as {}", *rounded));
  }
}

}  // namespace

StoredType StoredType::of(ElementType type, bool isBigEndian) {
  constexpr std::array kinds{UNSIGNED, SIGNED, UNSIGNED, SIGNED, UNSIGNED, SIGNED, REAL, REAL, COMPLEX, COMPLEX};
  return {kinds.at(static_cast<std::size_t>(type)), sizeOf(type), isBigEndian};
}

std::optional<ElementType> StoredType::widened() const {
  using enum ElementType;
  for (int index = 0; index < elementTypeCount; ++index) {
    if (const auto type = static_cast<ElementType>(index); of(type, isBigEndian) == *this) return type;
  }
  if (kind <= SIGNED && bytes == 3) return kind == SIGNED ? INT32 : UINT32;
  if (kind <= SIGNED && bytes == 8) return DOUBLE;
  if (kind == REAL && bytes == 2) return FLOAT;
  if (kind == COMPLEX_SIGNED && bytes == 4) return COMPLEX_FLOAT;
  if (kind == COMPLEX_SIGNED && bytes == 8) return COMPLEX_DOUBLE;
  return std::nullopt;
}

void decodeElements(const ArrayView& array, const StoredType& stored, FileFacts& facts) {
  using enum StoredType::Kind;
  const int parts = stored.kind >= COMPLEX ? 2 : 1;
  const std::int64_t count = array.layout.elementCount() * parts;
  auto* const bytes = static_cast<char*>(array.data);
  if (stored.isBigEndian) reverseEachWord(bytes, count, stored.bytes / parts);

  const auto is = [&](StoredType::Kind kind, std::size_t size) { return stored.kind == kind && stored.bytes == size; };
  if (is(UNSIGNED, 3)) widenInPlace<std::uint32_t, 3>(bytes, count, [](std::uint32_t word) { return word; });
  if (is(SIGNED, 3)) widenInPlace<std::int32_t, 3>(bytes, count, [](std::int32_t word) { return word << 8 >> 8; });
  if (is(UNSIGNED, 8)) widenLongIntegers<std::uint64_t>(bytes, count, facts);
  if (is(SIGNED, 8)) widenLongIntegers<std::int64_t>(bytes, count, facts);
  if (is(REAL, 2)) widenInPlace<std::uint16_t>(bytes, count, fromHalf);
  if (is(COMPLEX_SIGNED, 4)) widenInPlace<std::int16_t>(bytes, count, [](float part) { return part; });
  if (is(COMPLEX_SIGNED, 8)) widenInPlace<std::int32_t>(bytes, count, [](double part) { return part; });
}

using Role = StoredAxis::Role;

std::size_t StoredArray::byteCount() const {
  // A zero counts as one, so that no partial product overflows either. The widened elements must fit too.
  std::int64_t bound = 2 * static_cast<std::int64_t>(type.bytes);
  std::size_t bytes = type.bytes;
  for (const StoredAxis& axis : axes) {
    if (axis.length < 0) throw Error(fmt::format("its header gives the negative size {}", axis.length));
    if (__builtin_mul_overflow(bound, std::max<std::int64_t>(axis.length, 1), &bound))
      throw Error("the size in its header is too large: the bytes overflow 64 bits");
    bytes *= static_cast<std::size_t>(axis.length);
  }
  return bytes;
}

std::int64_t StoredArray::frameCount() const {
  byteCount();
  std::int64_t count = 1;
  for (const StoredAxis& axis : axes) count *= axis.role == Role::FRAME ? axis.length : 1;
  return count;
}

Layout StoredArray::layout() const {
  byteCount();
  const std::optional<ElementType> element = type.widened();
  if (!element) throw Error(fmt::format("numbers of {} bits are not supported for its kind of sample", 8 * type.bytes));
  Layout result{*element, {1, 1, 1}, 1, matrix, description};
  for (const auto [role, length, holdsChannels] : axes) {
    if (role == Role::COMPONENT) result.components = static_cast<int>(length);
    if (role < Role::COMPONENT) result.dimensions[role] = length;
  }
  return result;
}

void StoredArray::chooseChannel(Reading& reading) {
  const auto axis =
      std::ranges::find_if(axes, [](const StoredAxis& one) { return one.holdsChannels && one.length > 1; });
  if (axis != axes.end() && reading.chooseChannel(axis->length)) axis->role = Role::CHANNEL;
}

void setSpacing(Matrix& matrix, int axis, double step) { matrix[axis][axis] = std::isnormal(step) ? step : 1; }

bool isUsable(const Matrix& matrix) {
  const auto isFinite = [](const auto& row) {
    return std::ranges::all_of(row, [](double number) { return std::isfinite(number); });
  };
  return std::ranges::all_of(matrix, isFinite) && std::isnormal(Layout{.matrix = matrix}.signedSampleVolume());
}

}  // namespace inventor_cuda
