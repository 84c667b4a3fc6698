#pragma once

namespace inventor_cuda {

/// Makes OpenGL calls run at once although a display list is being compiled, which would record them, and copy every
/// vertex. It runs what the list has so far, and starts it again empty at the end: use it only on a list that will be
/// called once, right after it is closed.
class DisplayListPause {
 public:
  /// If `mayBeOpen` is false, OpenGL is not even asked.
  explicit DisplayListPause(bool mayBeOpen);
  DisplayListPause(const DisplayListPause&) = delete;
  DisplayListPause& operator=(const DisplayListPause&) = delete;
  ~DisplayListPause();

 private:
  int list_ = 0;
  int mode_ = 0;
};

}  // namespace inventor_cuda
