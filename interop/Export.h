#pragma once

/// Marks what the shared library promises. Everything else is hidden.
#define INVENTOR_CUDA_API __attribute__((visibility("default")))
