#include <array>
#include <functional>

#include "algorithms/convert/Convert.h"
#include "algorithms/convert/HostConvert.h"
#include "algorithms/core/Elements.h"
#include "algorithms/core/ForEach.h"

namespace inventor_cuda::algorithms {
namespace {

/// Each call converts a few elements, `stride` apart, so that a GPU has their loads in flight together.
template <class Via, class To, class Map>
struct Convert {
  static constexpr int elementsPerCall = 4;

  PORTABLE void operator()(std::int64_t first) const {
    std::array<Via, elementsPerCall> values{};
    visitType(source.type, [&](auto tag) {
      UNROLL
      for (int turn = 0; turn < elementsPerCall; ++turn)
        values[turn] = convert<Via>(source.at(tag, lesserOf(first + turn * stride, count - 1)));
    });
    UNROLL
    for (int turn = 0; turn < elementsPerCall; ++turn) {
      if (first + turn * stride < count) result[first + turn * stride] = convert<To>(map(values[turn]));
    }
  }

  ElementReader source;
  To* result;
  std::int64_t count;
  std::int64_t stride;
  Map map;
};

template <class Via, class To, class Map>
void convertVia(Stream stream, const ConstArrayView& source, const ArrayView& result, Map map) {
  using Operation = Convert<Via, To, Map>;
  constexpr std::int64_t alignment = 128;
  const std::int64_t count = source.layout.elementCount();
  const std::int64_t stride = divideRoundingUp(count, Operation::elementsPerCall * alignment) * alignment;
  forEachIndex(stream, lesserOf(stride, count),
               Operation{ElementReader(source), static_cast<To*>(result.data), count, stride, map});
}

struct MarkHoles {
  PORTABLE void operator()(std::int64_t index) const {
    if (std::isnan(source.as<float>(index))) storeAs(type, result, index, mark);
  }

  ElementReader source;
  ElementType type;
  void* result;
  double mark;
};

}  // namespace

void markHoles(Stream stream, const ConstArrayView& source, const ArrayView& result, double mark) {
  forEachIndex(stream, source.layout.elementCount(),
               MarkHoles{ElementReader(source), result.layout.type, result.data, mark});
}

void convertToFloating(Stream stream, const ConstArrayView& source, const ArrayView& result) {
  visitFloatingType(result.layout.type, [&](auto tag) {
    using To = typename decltype(tag)::Type;
    convertVia<To, To>(stream, source, result, std::identity{});
  });
}

void convertScaled(Stream stream, const ConstArrayView& source, const ArrayView& result, double scale, double shift) {
  if (stream.isHost() && !isComplex(result.layout.type)) return convertOnHost(source, result, {scale, shift});
  visitType(result.layout.type, [&](auto tag) {
    using To = typename decltype(tag)::Type;
    using Via = std::conditional_t<isComplexValue<To>, Complex<double>, double>;
    convertVia<Via, To>(stream, source, result, Scaling{scale, shift});
  });
}

}  // namespace inventor_cuda::algorithms
