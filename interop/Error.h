#pragma once

#include <inventor_cuda/Export.h>

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace inventor_cuda {

/// The kinds of failure, in the order of SoCuda::SoCudaError, which describes them.
enum class ErrorCode {
  NONE,
  MODULE_LOAD,
  MODULE_FUNCTION,
  INVALID_VALUE,
  INVALID_CONTEXT,
  NOT_INITIALIZED,
  FINISHED,
  OUT_OF_MEMORY,
  LAUNCH_FAILED,
  LOCKED,
  WRONG_THREAD,
  NO_DEVICE,
  DEVICE_FAILURE,
};

/// A failure whose message is meant for the user.
class INVENTOR_CUDA_API Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, ErrorCode code = ErrorCode::INVALID_VALUE)
      : std::runtime_error(message), code_(code) {}

  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

/// Replaces each terminal control character, which a file name may contain, by a question mark.
INVENTOR_CUDA_API std::string printable(std::string_view text, bool keepsLines = false);

class INVENTOR_CUDA_API OutOfMemory : public Error {
 public:
  OutOfMemory(const std::string& place, std::size_t neededBytes, std::size_t freeBytes);
};

}  // namespace inventor_cuda
