#pragma once

/// What our headers use of the standard library, which NVRTC lacks.
namespace std {
using ::exp, ::exp2, ::hypot, ::int64_t, ::log2, ::sqrt;
}  // namespace std
