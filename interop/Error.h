#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

#include "Export.h"

namespace inventor_cuda {

/// A failure whose message is meant for the user.
class INVENTOR_CUDA_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class INVENTOR_CUDA_API OutOfMemory : public Error {
 public:
  OutOfMemory(const std::string& place, std::size_t neededBytes, std::size_t freeBytes);
};

}  // namespace inventor_cuda
