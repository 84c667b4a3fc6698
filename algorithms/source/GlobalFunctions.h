#pragma once

#include <string>
#include <vector>

namespace inventor_cuda::algorithms::source {

/// A part of the text.
struct Span {
  std::size_t start = 0;
  std::size_t size = 0;
};

/// The head of a __global__ function's definition.
struct GlobalFunction {
  struct Parameter {
    std::string name;
    Span type;
    std::string pointee;  ///< Empty unless it is a pointer.
  };

  std::string name;
  int line = 0;
  std::vector<Parameter> parameters;
  std::string launchBounds;  ///< With its word and its brackets, if there are any.
};

/// What NVRTC is given for some CUDA C++, with every line where it was.
struct Outline {
  /// Its __global__ functions have become __device__ ones, which a kernel of ours calls. The headers that CUDA code
  /// commonly includes, and that it needs none of here, are left out.
  std::string text;
  std::vector<GlobalFunction> functions;
};

/// Throws a SourceError for any other header, which NVRTC would not find and the cache would not follow.
Outline outlineOf(const std::string& text);

}  // namespace inventor_cuda::algorithms::source
