#pragma once

#include <cstdint>

#include "interop/Buffer.h"

namespace inventor_cuda::algorithms {

struct alignas(16) Counts {
  std::int64_t vertices;
  std::int64_t triangles;
};

/// Replaces each count by the sum up to and with it, and waits for the total. Throws if a mesh cannot hold that.
Counts numberMesh(Stream stream, Counts* counts, std::int64_t size, Buffer& scratch);

}  // namespace inventor_cuda::algorithms
