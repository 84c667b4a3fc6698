#pragma once

#include <cstdint>

#include "algorithms/core/Portable.h"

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

}  // namespace inventor_cuda::algorithms
