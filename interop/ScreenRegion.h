#pragma once

namespace inventor_cuda {

/// A rectangle of the viewport, from its lower left corner.
struct ScreenRegion {
  bool isEmpty() const { return width <= 0 || height <= 0; }
  int columns() const { return (width + stride - 1) / stride; }
  int rows() const { return (height + stride - 1) / stride; }

  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
  int stride = 1;  ///< The side of the blocks of pixels that are drawn as one.
};

}  // namespace inventor_cuda
