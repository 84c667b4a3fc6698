#pragma once

#include <inventor_cuda/SoCudaStream.h>

#include <optional>

namespace inventor_cuda {

/// What is inside an SoCudaStream.
struct Streams {
  /// Nothing if it stands for the context's own. Throws if it could not be made.
  static std::optional<Stream> named(const SoCudaStream& stream);
  /// The current context's own, if it names none.
  static Stream resolved(const SoCudaStream& stream);
  static const std::shared_ptr<CUstream_st>& owner(const SoCudaStream& stream) { return stream.handle_; }
  static SoCudaStream failed();
};

}  // namespace inventor_cuda
