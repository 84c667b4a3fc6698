#include "algorithms/convert/Convert.h"
#include "algorithms/convert/HostConvert.h"
#include "algorithms/core/Elements.h"
#include "algorithms/core/ForEach.h"

namespace inventor_cuda::algorithms {
namespace {

template <class T>
struct Convert {
  PORTABLE void operator()(std::int64_t index) const { result[index] = source.as<T>(index); }

  ElementReader source;
  T* result;
};

template <class To>
struct ConvertScaled {
  PORTABLE void operator()(std::int64_t index) const {
    if constexpr (isComplexValue<To>) {
      const auto value = source.as<Complex<double>>(index);
      result[index] = convert<To>(Complex<double>{scaling(value.re), value.im * scaling.scale});
    } else {
      result[index] = convert<To>(scaling(source.as<double>(index)));
    }
  }

  ElementReader source;
  To* result;
  Scaling scaling;
};

}  // namespace

void convertToFloating(Stream stream, const ConstArrayView& source, const ArrayView& result) {
  visitFloatingType(result.layout.type, [&](auto tag) {
    using T = typename decltype(tag)::Type;
    forEachIndex(stream, source.layout.elementCount(), Convert<T>{ElementReader(source), static_cast<T*>(result.data)});
  });
}

void convertScaled(Stream stream, const ConstArrayView& source, const ArrayView& result, double scale, double shift) {
  if (stream.isHost() && !isComplex(result.layout.type)) return convertOnHost(source, result, {scale, shift});
  visitType(result.layout.type, [&](auto tag) {
    using To = typename decltype(tag)::Type;
    forEachIndex(stream, source.layout.elementCount(),
                 ConvertScaled<To>{ElementReader(source), static_cast<To*>(result.data), {scale, shift}});
  });
}

}  // namespace inventor_cuda::algorithms
