#pragma once

#include <inventor_cuda/Stream.h>

/// What nvcc builds from the source that the benchmark's scenes hold.
namespace benchmark {

extern const char* const stencilSource;
extern const char* const escapeSource;

void launchStencil(inventor_cuda::Stream stream, const float* heat, float* out, int side);
void launchEscape(inventor_cuda::Stream stream, float* out, int side);

}  // namespace benchmark
