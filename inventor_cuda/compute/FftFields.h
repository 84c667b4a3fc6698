#pragma once

#include <inventor_cuda/Fields.h>

#include "algorithms/fft/Packing.h"

namespace inventor_cuda {

inline algorithms::FftAxes readAxes(const SoSFVec3i32& field) {
  algorithms::FftAxes axes{};
  for (int axis = 0; axis < 3; ++axis) {
    const int flag = field.getValue()[axis];
    if (flag != 0 && flag != 1) throw FieldError(field, "each of x, y and z is 1 to transform along it, or 0");
    axes[axis] = flag == 1;
  }
  return axes;
}

}  // namespace inventor_cuda
