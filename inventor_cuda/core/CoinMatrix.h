#pragma once

#include <Inventor/SbMatrix.h>
#include <inventor_cuda/ArrayView.h>

namespace inventor_cuda {

inline Matrix toMatrix(const SbMatrix& matrix) {
  Matrix result{};
  for (int row = 0; row < 4; ++row) {
    for (int column = 0; column < 4; ++column) result[row][column] = matrix[column][row];
  }
  return result;
}

}  // namespace inventor_cuda
