#include "inventor_cuda/formats/Npy.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "interop/Error.h"
#include "interop/Text.h"
#include "inventor_cuda/formats/ByteOrder.h"
#include "inventor_cuda/formats/NpyHeader.h"

namespace inventor_cuda {
namespace {

HostArray widenHalves(const HostArray& halves) {
  HostArray floats(halves.layout.as(ElementType::FLOAT));
  const auto* const source = static_cast<const std::uint16_t*>(halves.memory.data());
  std::transform(
      source, source + halves.layout.elementCount(), static_cast<float*>(floats.memory.data()), [](unsigned bits) {
        using Limits = std::numeric_limits<float>;
        const int exponent = static_cast<int>(bits >> 10 & 31);
        const auto fraction = static_cast<float>(bits & 1023);
        const float special = fraction == 0 ? Limits::infinity() : Limits::quiet_NaN();
        const float finite = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
        return (bits >> 15 != 0 ? -1.0F : 1.0F) * (exponent == 31 ? special : finite);
      });
  return floats;
}

template <class Integer>
HostArray widenIntegers(const HostArray& integers) {
  HostArray doubles(integers.layout);
  const auto* const source = static_cast<const Integer*>(integers.memory.data());
  std::transform(
      source, source + integers.layout.elementCount(), static_cast<double*>(doubles.memory.data()), [&](Integer value) {
        const auto widened = static_cast<double>(value);
        if (static_cast<long double>(widened) != static_cast<long double>(value) && doubles.notice.empty()) {
          doubles.notice =
              concat("64-bit integers are read as DOUBLE, which rounds some of this file's, such as ", value);
        }
        return widened;
      });
  return doubles;
}

struct NpyType {
  const char* code;
  ElementType stored;  ///< For a type that we lack, one of the same size.
  HostArray (*widen)(const HostArray&) = nullptr;
};

/// The first ten are in the order of ElementType.
constexpr std::array<NpyType, 14> types{{
    {"u1", ElementType::UINT8},
    {"i1", ElementType::INT8},
    {"u2", ElementType::UINT16},
    {"i2", ElementType::INT16},
    {"u4", ElementType::UINT32},
    {"i4", ElementType::INT32},
    {"f4", ElementType::FLOAT},
    {"f8", ElementType::DOUBLE},
    {"c8", ElementType::COMPLEX_FLOAT},
    {"c16", ElementType::COMPLEX_DOUBLE},
    {"b1", ElementType::UINT8},
    {"f2", ElementType::UINT16, widenHalves},
    {"u8", ElementType::DOUBLE, widenIntegers<std::uint64_t>},
    {"i8", ElementType::DOUBLE, widenIntegers<std::int64_t>},
}};

Layout layoutOf(std::vector<std::int64_t> shape, ElementType type) {
  const std::size_t rank = shape.size();
  Layout layout{type, {1, 1, 1}};
  if (rank >= 2 && shape.back() <= maxComponents && shape.back() >= (rank > 3 ? 1 : 2)) {
    layout.components = static_cast<int>(shape.back());
    shape.pop_back();
  }
  while (shape.size() > 3 && shape.front() == 1) shape.erase(shape.begin());
  if (shape.size() > 3)
    throw Error(concat("the array has ", rank, " axes, and at most three and one of 2 to 4 components are supported"));
  std::ranges::reverse_copy(shape, layout.dimensions.begin());
  return layout;
}

HostArray fromFortranOrder(const HostArray& stored) {
  HostArray result(stored.layout);
  const auto [width, height, depth] = stored.layout.dimensions;
  const std::size_t elementBytes = sizeOf(stored.layout.type);
  const auto* const source = static_cast<const std::byte*>(stored.memory.data());
  auto* destination = static_cast<std::byte*>(result.memory.data());
  for (std::int64_t sample = 0; sample < stored.layout.sampleCount(); ++sample) {
    const std::int64_t row = sample / width;
    const std::int64_t reversed = (sample % width * height + row % height) * depth + row / height;
    for (int component = 0; component < stored.layout.components; ++component, destination += elementBytes) {
      std::memcpy(destination, source + (component * stored.layout.sampleCount() + reversed) * elementBytes,
                  elementBytes);
    }
  }
  return result;
}

}  // namespace

HostArray readNpy(InputFile& file) {
  const NpyHeader header = readNpyHeader(file);
  const auto* type = std::ranges::find_if(types, [&](const NpyType& known) { return header.typeCode == known.code; });
  if (type == types.end())
    throw Error(concat("the npy type '", header.typeCode, "' is not a supported kind of number"));
  const Layout layout = layoutOf(header.shape, type->stored);
  const std::size_t bytes = layout.byteCount();
  file.require(bytes);

  HostArray array(layout);
  file.read(array.memory.data(), bytes);
  if (header.isBigEndian) {
    reverseEachWord({static_cast<std::byte*>(array.memory.data()), bytes},
                    sizeOf(layout.type) / (isComplex(layout.type) ? 2 : 1));
  }
  if (header.isFortranOrder) array = fromFortranOrder(array);
  if (type->widen) array = type->widen(array);
  return array;
}

void writeNpy(OutputFile& file, const ConstArrayView& array) {
  const Layout& layout = array.layout;
  writeNpyHeader(file, types.at(static_cast<std::size_t>(layout.type)).code, layout.numpyShape());
  file.write(array.data, layout.byteCount());
}

}  // namespace inventor_cuda
