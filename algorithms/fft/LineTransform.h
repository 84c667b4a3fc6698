#pragma once

#include <memory>
#include <vector>

#include "algorithms/fft/LinePass.h"
#include "interop/Buffer.h"
#include "interop/ElementType.h"

namespace inventor_cuda::algorithms {

/// Everything that a LineTransform is specialized for.
struct LineTask {
  bool operator==(const LineTask&) const = default;

  LineKind kind;
  ElementType source;  ///< The type of the numbers that the pass reads.
  int parts;
  FilterMode mode;
  FilterProfile profile;
  bool isHuge;  ///< A stride or the count of lines needs 64 bits.
};

/// Runs the passes of one kind on one device.
template <class Real>
class LineTransform {
 public:
  LineTransform() = default;
  LineTransform(const LineTransform&) = delete;
  LineTransform& operator=(const LineTransform&) = delete;
  virtual ~LineTransform() = default;

  virtual void run(Stream stream, const LinePass<Real>& pass) = 0;
};

/// The phases of a cosine transform, or none.
template <class Real>
std::vector<Complex<Real>> phasesOf(const LineKind& kind);

/// A kernel that is compiled for the task, or null for lines that are too long for a block. Any thread may call it.
template <class Real>
std::unique_ptr<LineTransform<Real>> compileLines(const DeviceProperties& device, const LineTask& task);

/// With the device's FFT library, a batch of lines at a time.
template <class Real>
std::unique_ptr<LineTransform<Real>> libraryLines(const LineTask& task);

}  // namespace inventor_cuda::algorithms
