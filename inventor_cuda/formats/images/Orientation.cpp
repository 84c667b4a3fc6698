#include "inventor_cuda/formats/images/Orientation.h"

namespace inventor_cuda {

Matrix uprightMatrix(const Dimensions& size, int orientation, const std::array<double, 3>& spacing) {
  if (orientation < 1 || orientation > 8) orientation = 1;
  const bool isTransposed = orientation > 4;
  const int corner = (orientation - 1) % 4;  // Of the first sample, clockwise from the top left.
  const std::array runsBackwards{corner == 1 || corner == 2, corner < 2};
  Matrix matrix = identityMatrix;
  for (int world = 0; world < 2; ++world) {
    const int axis = isTransposed ? 1 - world : world;
    matrix[world] = {0, 0, 0, runsBackwards[world] ? static_cast<double>(size[axis] - 1) * spacing[axis] : 0};
    matrix[world][axis] = runsBackwards[world] ? -spacing[axis] : spacing[axis];
  }
  matrix[2][2] = spacing[2];
  return matrix;
}

}  // namespace inventor_cuda
