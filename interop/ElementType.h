#pragma once

#include <cstddef>

#include "Export.h"

namespace inventor_cuda {

/// What one component of a sample is. A complex number is its real part followed by its imaginary part.
enum class ElementType {
  UINT8,
  INT8,
  UINT16,
  INT16,
  UINT32,
  INT32,
  FLOAT,
  DOUBLE,
  COMPLEX_FLOAT,
  COMPLEX_DOUBLE,
};

inline constexpr int elementTypeCount = 10;

INVENTOR_CUDA_API std::size_t sizeOf(ElementType type);

/// The name that scene files use.
INVENTOR_CUDA_API const char* nameOf(ElementType type);

constexpr bool isInteger(ElementType type) { return type < ElementType::FLOAT; }

constexpr bool isComplex(ElementType type) {
  return type == ElementType::COMPLEX_FLOAT || type == ElementType::COMPLEX_DOUBLE;
}

constexpr bool isDoublePrecision(ElementType type) {
  return type == ElementType::DOUBLE || type == ElementType::COMPLEX_DOUBLE;
}

/// The real type that arithmetic on `type` is done in. A float would round integers of 32 bits.
constexpr ElementType realTypeFor(ElementType type) {
  const bool isWide = type == ElementType::INT32 || type == ElementType::UINT32;
  return isDoublePrecision(type) || isWide ? ElementType::DOUBLE : ElementType::FLOAT;
}

constexpr ElementType complexTypeFor(ElementType type) {
  return realTypeFor(type) == ElementType::DOUBLE ? ElementType::COMPLEX_DOUBLE : ElementType::COMPLEX_FLOAT;
}

}  // namespace inventor_cuda
