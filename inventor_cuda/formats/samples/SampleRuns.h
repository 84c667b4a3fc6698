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
    return {array.layout, [array](const Visit& visit) { visit(array); }};
  }

  void writeTo(OutputFile& file) const {
    forEachRun([&](const ConstArrayView& run) { file.write(run.data, run.layout.byteCount()); });
  }

  /// For the formats of pictures and tables.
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
};

}  // namespace inventor_cuda
