#pragma once

#include <memory>
#include <string>

namespace inventor_cuda {

/// C++ code that the system's compiler has built for this processor. It stays loaded while this object lives. The
/// compiler is INVENTOR_CUDA_CXX, or else the first of c++, g++ and clang++ on the path.
class HostLibrary {
 public:
  /// Goes through cachedCode(). An Error of the code MODULE_LOAD holds the compiler's log.
  explicit HostLibrary(const std::string& source);

  void* find(const char* symbol) const;

 private:
  std::shared_ptr<void> handle_;
};

}  // namespace inventor_cuda
