#pragma once

#include <functional>

namespace viewer {

/// For a guest in another program's thread: no OpenGL context is current once it is made, and when it goes, the one
/// that was current before is so again. A thread cannot have one of GLX and one of EGL at once.
class KeptContext {
 public:
  KeptContext();
  KeptContext(const KeptContext&) = delete;
  KeptContext& operator=(const KeptContext&) = delete;
  ~KeptContext();

 private:
  unsigned eglApi_;  ///< It decides whether the host's next context is of OpenGL or of OpenGL ES.
  std::function<void()> restore_;
};

}  // namespace viewer
