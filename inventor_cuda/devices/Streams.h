#pragma once

#include <inventor_cuda/SoCudaStream.h>

#include <optional>

namespace inventor_cuda {

/// What is inside an SoCudaStream.
struct Streams {
  /// Returns nothing if the stream stands for the context's own stream. Throws if the stream could not be made.
  static std::optional<Stream> named(const SoCudaStream& stream);
  /// Like named(), but falls back on the current context's own stream.
  static Stream resolved(const SoCudaStream& stream);
  static const std::shared_ptr<CUstream_st>& owner(const SoCudaStream& stream) { return stream.handle_; }
  static SoCudaStream failed();
};

}  // namespace inventor_cuda
