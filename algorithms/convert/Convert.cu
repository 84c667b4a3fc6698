#include <array>

#include "algorithms/convert/Convert.h"
#include "algorithms/convert/FloatScaling.h"
#include "algorithms/convert/HostConvert.h"
#include "algorithms/core/Elements.h"
#include "algorithms/core/ForEach.h"

namespace inventor_cuda::algorithms {
namespace {

template <class To>
struct Unscaled {
  PORTABLE To operator()(To value, std::int64_t /*index*/) const { return value; }
};

template <class To>
struct ScaledInDouble {
  template <class Via>
  PORTABLE To operator()(Via value, std::int64_t /*index*/) const {
    return convert<To>(scaling(value));
  }

  Scaling scaling;
};

template <class To>
struct ScaledInFloat {
  PORTABLE To operator()(float value, std::int64_t index) const {
    To result{};
    if (!(std::abs(value) >= exactBelow) && quick.apply(value, result)) return result;
    return convert<To>(scaling(source.as<double>(index)));
  }

  FloatScaling quick;
  Scaling scaling;
  ElementReader source;
  float exactBelow;  ///< Elements this large or larger may have been rounded on loading as a float.
};

/// The two parts of a complex result.
struct PartsScaledInFloat {
  PORTABLE Complex<float> operator()(Complex<float> value, std::int64_t /*index*/) const {
    Complex<float> result{};
    if (real.apply(value.re, result.re) && imaginary.apply(value.im, result.im)) return result;
    return convert<Complex<float>>(scaling(convert<Complex<double>>(value)));
  }

  FloatScaling real;
  FloatScaling imaginary;
  Scaling scaling;
};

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
      const std::int64_t index = first + turn * stride;
      if (index < count) result[index] = map(values[turn], index);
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

template <class To>
void scaleTo(Stream stream, const ConstArrayView& source, const ArrayView& result, Scaling scaling) {
  const bool sparesDoubles =
      stream.device().hasSlowDoubles() && !isDoublePrecision(source.layout.type) && FloatScaling::suits(scaling);
  const bool isRounded = realTypeFor(source.layout.type) == ElementType::DOUBLE;
  if constexpr (std::is_same_v<To, Complex<float>>) {
    if (sparesDoubles && !isRounded)
      return convertVia<To, To>(
          stream, source, result,
          PartsScaledInFloat{FloatScaling(scaling), FloatScaling({scaling.scale, -0.0}), scaling});
  } else if constexpr (sizeof(To) <= 4) {
    const ScaledInFloat<To> map{FloatScaling(scaling), scaling, ElementReader(source),
                                isRounded ? 0x1p24F : std::numeric_limits<float>::infinity()};
    if (sparesDoubles) return convertVia<float, To>(stream, source, result, map);
  }
  using Via = std::conditional_t<isComplexValue<To>, Complex<double>, double>;
  convertVia<Via, To>(stream, source, result, ScaledInDouble<To>{scaling});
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
    convertVia<To, To>(stream, source, result, Unscaled<To>{});
  });
}

void convertScaled(Stream stream, const ConstArrayView& source, const ArrayView& result, double scale, double shift) {
  if (stream.isHost() && !isComplex(result.layout.type)) return convertOnHost(source, result, {scale, shift});
  visitType(result.layout.type,
            [&](auto tag) { scaleTo<typename decltype(tag)::Type>(stream, source, result, {scale, shift}); });
}

}  // namespace inventor_cuda::algorithms
