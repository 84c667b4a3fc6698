#pragma once

#include <Inventor/fields/SoMFDouble.h>

#include <cstddef>
#include <span>
#include <vector>

#include "interop/ElementType.h"

namespace inventor_cuda {

/// How many numbers of a field make one element.
constexpr int numbersPerElement(ElementType type) { return isComplex(type) ? 2 : 1; }

inline std::span<const double> numbersIn(const SoMFDouble& field) {
  return {field.getValues(0), static_cast<std::size_t>(field.getNum())};
}

/// The bytes of elements of `type`. Integers are rounded to nearest and saturate.
std::vector<std::byte> toElements(std::span<const double> numbers, ElementType type);

}  // namespace inventor_cuda
