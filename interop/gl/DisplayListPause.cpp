#include "interop/gl/DisplayListPause.h"

#include "interop/gl/Gl.h"

namespace inventor_cuda {

DisplayListPause::DisplayListPause(bool mayBeOpen) {
  if (mayBeOpen) glGetIntegerv(GL_LIST_INDEX, &list_);
  if (list_ == 0) return;
  glGetIntegerv(GL_LIST_MODE, &mode_);
  glEndList();
  if (mode_ == GL_COMPILE) glCallList(list_);
}

DisplayListPause::~DisplayListPause() {
  if (list_ != 0) glNewList(list_, mode_);
}

}  // namespace inventor_cuda
