#pragma once

#include "interop/gl/Gl.h"

namespace inventor_cuda {

/// OpenGL's time for lit triangles of about one pixel, rounded to a power of two. Cards differ by a factor of twenty,
/// so each is timed once, off screen.
double millisecondsPerMillionTriangles();

}  // namespace inventor_cuda
