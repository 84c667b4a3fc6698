#pragma once

#include <string>

namespace inventor_cuda {

/// Knows the OpenGL context that it was made in. The handle alone would not do, since EGL and GLX give that of a
/// destroyed context to a later one, where the same names stand for other objects.
class ContextMark {
 public:
  /// Throws an Error unless a context is current that we can use.
  ContextMark();
  ContextMark(const ContextMark&) = delete;
  ContextMark& operator=(const ContextMark&) = delete;
  ~ContextMark();

  bool isCurrent() const;

 private:
  const void* handle_;
  std::string text_;
  unsigned shader_ = 0;  ///< It holds the text, which can be read back with no change to any binding.
};

}  // namespace inventor_cuda
