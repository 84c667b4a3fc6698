#pragma once

#include "algorithms/fft/ColumnKernel.cuh"

namespace inventor_cuda::algorithms {

/// The half spectra of real planes, laid out so that rows and columns both use whole sectors of memory. The library's
/// rows have an odd length, which misaligns every column. Here a plane is cut into strips of four columns, which lie
/// one after another. Within a strip two rows at a time are interleaved, since one transform gives both.
struct Strips {
  static constexpr int columnsInStrip = 4;

  PORTABLE int stripSize() const { return columnsInStrip * height; }
  /// Of the strips that are in use.
  PORTABLE int usedSize() const { return divideRoundingUp(width, columnsInStrip) * stripSize(); }

  PORTABLE int indexOf(unsigned x, unsigned y) const {
    return x / columnsInStrip * stripSize() + (y / 2 * columnsInStrip + x % columnsInStrip) * 2 + y % 2;
  }
  PORTABLE int xOf(unsigned index) const { return index / stripSize() * columnsInStrip + index / 2 % columnsInStrip; }
  PORTABLE int yOf(unsigned index) const { return index % stripSize() / (2 * columnsInStrip) * 2 + index % 2; }

  int width;  ///< The columns that are in use. The others count as zero, and are neither read nor written.
  int height;
  std::int64_t planeSize;
};

/// The lines along y. Each plane is a member of the batch.
struct ColumnsInStrips {
  static constexpr int axis = 1;
  /// Half a strip is still whole sectors, and lets two blocks share a multiprocessor: one loads while one computes.
  static constexpr int perBlock(int length) { return Strips::columnsInStrip / (length > 2048 ? 2 : 1); }

  __device__ ColumnPlace locate(int x, int y, std::int64_t plane) const {
    return {x < strips.width, x, 0, plane * strips.planeSize + strips.indexOf(x, y), Strips::columnsInStrip};
  }

  Strips strips;
};

/// The lines along z, one for each index within a plane.
struct ColumnsThroughStrips {
  static constexpr int axis = 2;
  static constexpr int perBlock(int length) { return adjacentColumnsPerBlock(length); }

  __device__ ColumnPlace locate(int column, int z, std::int64_t volume) const {
    const int x = strips.xOf(column);
    return {x < strips.width, x, strips.yOf(column), (volume * depth + z) * strips.planeSize + column,
            strips.planeSize};
  }

  Strips strips;
  int depth;
};

}  // namespace inventor_cuda::algorithms
