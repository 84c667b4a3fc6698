#pragma once

#include <inventor_cuda/SoCudaBufferObject.h>

#include "algorithms/noise/Noise.h"
#include "interop/DeviceChoice.h"
#include "tests/benchmark/Report.h"
#include "tests/support/TestScene.h"

/// What the compute rows share.
namespace benchmark {

inline inventor_cuda::Stream stream() { return inventor_cuda::defaultContext()->stream(); }

inline double timeOf(const Work& work) {
  return medianMilliseconds(work, [] { stream().synchronize(); }, stream().isHost() ? 1 : 10);
}

/// Random floats that count as a new input after each touch(), at no cost.
inline test::Ref<SoCudaBufferObject> randomBuffer(const SbVec3i32& size) {
  using namespace inventor_cuda;
  test::Ref<SoCudaBufferObject> buffer(new SoCudaBufferObject);
  buffer->dimensions = size;
  void* const memory = buffer->getLocation();
  if (!memory) throw Error(buffer->getErrorMessage());
  algorithms::noise(stream(), {memory, {ElementType::FLOAT, toDimensions(size)}}, 1);
  return buffer;
}

}  // namespace benchmark
