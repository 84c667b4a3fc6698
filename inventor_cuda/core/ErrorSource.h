#pragma once

#include <inventor_cuda/Export.h>

#include <string>

namespace inventor_cuda {

/// A node or an engine that can fail. Find one with dynamic_cast.
class INVENTOR_CUDA_API ErrorSource {
 public:
  /// Evaluates if need be. The text is empty if all is well, and otherwise names the node that failed
  /// (this one or one upstream), the field and the cause.
  virtual std::string getErrorMessage() = 0;

 protected:
  ~ErrorSource() = default;
};

}  // namespace inventor_cuda
