#pragma once

#include <inventor_cuda/Error.h>
#include <inventor_cuda/toolkit/Failure.h>

#include <iostream>

namespace viewer {

using namespace inventor_cuda::toolkit;

/// Writes one message to standard error.
inline void printMessage(const std::string& text) {
  std::cerr << "ivcuda: " + inventor_cuda::printable(text, true) + '\n';
}

}  // namespace viewer
