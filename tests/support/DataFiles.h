#pragma once

#include <inventor_cuda/SoCudaFile.h>

#include <algorithm>
#include <initializer_list>
#include <string>

#include "tests/support/Arrays.h"
#include "tests/support/TempFolder.h"

namespace test {

using inventor_cuda::Matrix;

Ref<SoCudaFile> fileNode(const std::string& path);

/// These run the node, and require one message and a failure, or one message and a result.
std::string failureOf(SoCudaNode& node);
std::string noticeOf(SoCudaNode& node);

std::string gzipped(const std::string& bytes);

template <class Number>
std::string stored(std::initializer_list<Number> numbers, bool isBigEndian = false) {
  std::string bytes;
  for (const Number& number : numbers) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof(Number));
    if (isBigEndian) std::reverse(bytes.end() - sizeof(Number), bytes.end());
  }
  return bytes;
}

/// A binary header, filled in by the offsets of its specification.
struct HeaderDraft {
  template <class Number>
  HeaderDraft& put(std::size_t offset, std::initializer_list<Number> numbers) {
    return put(offset, stored(numbers, isBigEndian));
  }
  HeaderDraft& put(std::size_t offset, const std::string& text) {
    bytes.replace(offset, text.size(), text);
    return *this;
  }

  std::string bytes;
  bool isBigEndian = false;
};

/// Requires that the first three rows are these, within a float's rounding.
void checkMatrix(SoCudaNode& node, const std::array<double, 12>& rows);

}  // namespace test
