#pragma once

#include "interop/gl/Gl.h"

namespace inventor_cuda {

/// What OpenGL takes for lit triangles of about a pixel, to the nearest power of two. Cards differ twentyfold, so each
/// is timed once, with no trace in the frame.
double millisecondsPerMillionTriangles();

}  // namespace inventor_cuda
