#pragma once

#include <cstddef>

namespace inventor_cuda {

/// The size of a two-dimensional copy or fill.
struct Rows {
  std::size_t bytes = 0;  ///< Of one row.
  std::size_t count = 1;

  bool isEmpty() const { return bytes == 0 || count == 0; }
  /// From the start of the first row to the end of the last.
  std::size_t span(std::size_t pitch) const { return isEmpty() ? 0 : (count - 1) * pitch + bytes; }
};

}  // namespace inventor_cuda
