#pragma once

#include <algorithm>
#include <functional>

#include "inventor_cuda/formats/Source.h"
#include "inventor_cuda/formats/io/OutputFile.h"

namespace inventor_cuda {

/// An array that is to be written, and that may never be in memory at once.
struct SampleRuns {
  using Visit = std::function<void(const ConstArrayView& run)>;

  static SampleRuns of(const ConstArrayView& array) {
    return {array.layout, [array](const Visit& visit) { visit(array); }, array.data};
  }

  void writeTo(OutputFile& file) const {
    forEachRun([&](const ConstArrayView& run) { file.write(run.data, run.layout.byteCount()); });
  }

  /// Copies the whole array into memory, for the formats of pictures and tables.
  HostArray gathered() const {
    HostArray all(layout);
    char* next = all.bytes();
    forEachRun([&](const ConstArrayView& run) {
      next = std::copy_n(static_cast<const char*>(run.data), run.layout.byteCount(), next);
    });
    return all;
  }

  Layout layout;
  /// Gives all samples in their order, in host memory, in runs of any length. Each call may compute them again.
  std::function<void(const Visit&)> forEachRun;

  // For formats that write chunks. One of the next two is set.

  /// The samples, if all are in host memory.
  const void* whole = nullptr;
  /// As forEachRun, for the samples of a box.
  std::function<void(const Box&, const Visit&)> forEachRunIn;
  /// The bytes that the budget has left, for the writer and for computing its boxes.
  std::size_t room = 0;
};

}  // namespace inventor_cuda
