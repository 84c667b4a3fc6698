#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "algorithms/core/Complex.h"
#include "interop/ArrayView.h"

namespace inventor_cuda::algorithms {

template <class T>
struct TypeTag {
  using Type = T;
};

/// Calls `visitor` with the TypeTag of the C++ type behind `type`.
#ifdef __CUDACC__
#pragma nv_exec_check_disable
#endif
template <class Visitor>
PORTABLE auto visitType(ElementType type, const Visitor& visitor) {
  switch (type) {
    case ElementType::UINT8: return visitor(TypeTag<std::uint8_t>{});
    case ElementType::INT8: return visitor(TypeTag<std::int8_t>{});
    case ElementType::UINT16: return visitor(TypeTag<std::uint16_t>{});
    case ElementType::INT16: return visitor(TypeTag<std::int16_t>{});
    case ElementType::UINT32: return visitor(TypeTag<std::uint32_t>{});
    case ElementType::INT32: return visitor(TypeTag<std::int32_t>{});
    case ElementType::DOUBLE: return visitor(TypeTag<double>{});
    case ElementType::COMPLEX_FLOAT: return visitor(TypeTag<Complex<float>>{});
    case ElementType::COMPLEX_DOUBLE: return visitor(TypeTag<Complex<double>>{});
    case ElementType::FLOAT: break;
  }
  return visitor(TypeTag<float>{});
}

/// Like visitType(), for the four types that are not integers.
template <class Visitor>
void visitFloatingType(ElementType type, const Visitor& visitor) {
  visitType(type, [&](auto tag) {
    if constexpr (!std::is_integral_v<typename decltype(tag)::Type>) visitor(tag);
  });
}

/// Like visitType(), for the eight types that are not complex.
template <class Visitor>
void visitRealType(ElementType type, const Visitor& visitor) {
  visitType(type, [&](auto tag) {
    if constexpr (!isComplexValue<typename decltype(tag)::Type>) visitor(tag);
  });
}

/// Like visitType(), with the real type that arithmetic on `type` is done in.
template <class Visitor>
void visitPrecision(ElementType type, const Visitor& visitor) {
  realTypeFor(type) == ElementType::DOUBLE ? visitor(TypeTag<double>{}) : visitor(TypeTag<float>{});
}

/// As realTypeFor(), for the C++ type of a real element.
template <class T>
using RealFor = std::conditional_t<sizeof(T) >= 4 && !std::is_same_v<T, float>, double, float>;

/// The type of a complex element's parts, or else the type itself.
constexpr ElementType partTypeOf(ElementType type) { return isComplex(type) ? realTypeFor(type) : type; }

/// The name of partTypeOf(type) in a kernel's source.
constexpr const char* typeNameOf(ElementType type) {
  constexpr std::array names{"uint8_t", "int8_t", "uint16_t", "int16_t", "uint32_t", "int32_t", "float", "double"};
  return names.at(static_cast<std::size_t>(partTypeOf(type)));
}

/// How many real numbers one sample holds.
constexpr int partsPerSample(const Layout& layout) { return layout.components * (isComplex(layout.type) ? 2 : 1); }

/// Complex to real keeps the real part. Real to integer rounds to nearest and saturates, and NaN gives 0.
template <class To, class From>
PORTABLE To convert(From value) {
  if constexpr (isComplexValue<To>) {
    using Real = decltype(To::re);
    if constexpr (isComplexValue<From>) {
      return {static_cast<Real>(value.re), static_cast<Real>(value.im)};
    } else {
      return {static_cast<Real>(value), 0};
    }
  } else if constexpr (isComplexValue<From>) {
    return convert<To>(value.re);
  } else if constexpr (std::is_integral_v<To>) {
    // Most cards are slow with doubles, and a float holds these limits.
    using Real = std::conditional_t<std::is_same_v<From, float> && sizeof(To) <= 2, float, double>;
    constexpr Real lowest = std::numeric_limits<To>::lowest();
    constexpr Real highest = std::numeric_limits<To>::max();
    const Real rounded = std::rint(static_cast<Real>(value));
    return static_cast<To>(lesserOf(greaterOf(std::isnan(rounded) ? 0 : rounded, lowest), highest));
  } else {
    return static_cast<To>(value);
  }
}

/// Whether an integer type can represent `number` exactly. Always true for the other types.
inline bool holds(ElementType type, double number) {
  return visitType(type, [&](auto tag) {
    using Number = typename decltype(tag)::Type;
    return !std::is_integral_v<Number> || convert<double>(convert<Number>(number)) == number;
  });
}

/// Reads elements whose type is known only at run time. The branch is the same for all threads,
/// so it costs a GPU little, and it spares a kernel ten instantiations.
struct ElementReader {
  explicit ElementReader(const ConstArrayView& array) : data(array.data), type(array.layout.type) {}

  template <class To>
  PORTABLE To as(std::int64_t index) const {
    return visitType(type, [&](auto tag) { return convert<To>(at(tag, index)); });
  }

  /// The number that stands for the element in a picture: a complex one shows as its magnitude.
  template <class Real>
  PORTABLE Real shown(std::int64_t index) const {
    return visitType(type, [&](auto tag) {
      if constexpr (isComplexValue<typename decltype(tag)::Type>) {
        return static_cast<Real>(magnitude(at(tag, index)));
      } else {
        return static_cast<Real>(at(tag, index));
      }
    });
  }

  template <class T>
  PORTABLE T at(TypeTag<T> /*tag*/, std::int64_t index) const {
    return static_cast<const T*>(data)[index];
  }

  const void* data;
  ElementType type;
};

template <class From>
PORTABLE void storeAs(ElementType type, void* data, std::int64_t index, From value) {
  visitType(type, [&](auto tag) {
    using To = typename decltype(tag)::Type;
    static_cast<To*>(data)[index] = convert<To>(value);
  });
}

/// Whether a kernel that is compiled at run time needs 64-bit indices. The limit of 2^29 leaves room for offsets.
inline bool needsLongIndices(const Layout& layout) { return layout.sampleCount() * partsPerSample(layout) > 1 << 29; }

}  // namespace inventor_cuda::algorithms
