#pragma once

#include "algorithms/core/Elements.h"
#include "algorithms/mesh/Vectors.h"

namespace inventor_cuda::algorithms {

/// Reads the samples of a real array as vectors. Missing components are 0.
struct VectorReader {
  explicit VectorReader(const ConstArrayView& array) : elements(array), components(array.layout.components) {}

  template <class Real = float>
  PORTABLE Real part(std::int64_t sample, int component) const {
    return component < components ? elements.as<Real>(sample * components + component) : 0;
  }

  template <class Real = float>
  PORTABLE Vector3<Real> at(std::int64_t sample) const {
    return {part<Real>(sample, 0), part<Real>(sample, 1), part<Real>(sample, 2)};
  }

  ElementReader elements;
  int components;
};

}  // namespace inventor_cuda::algorithms
