#include "python/KeptContext.h"

#include <EGL/egl.h>
#include <GL/glx.h>

namespace viewer {
namespace {

void releaseEgl() {
  if (eglGetCurrentContext() != EGL_NO_CONTEXT)
    eglMakeCurrent(eglGetCurrentDisplay(), EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

}  // namespace

KeptContext::KeptContext() : eglApi_(eglQueryAPI()) {
  if (GLXContext context = glXGetCurrentContext()) {
    restore_ = [context, display = glXGetCurrentDisplay(), draw = glXGetCurrentDrawable(),
                read = glXGetCurrentReadDrawable()] { glXMakeContextCurrent(display, draw, read, context); };
    glXMakeContextCurrent(glXGetCurrentDisplay(), None, None, nullptr);
  } else if (eglGetCurrentContext() != EGL_NO_CONTEXT) {
    restore_ = [context = eglGetCurrentContext(), display = eglGetCurrentDisplay(),
                draw = eglGetCurrentSurface(EGL_DRAW),
                read = eglGetCurrentSurface(EGL_READ)] { eglMakeCurrent(display, draw, read, context); };
    releaseEgl();
  }
}

KeptContext::~KeptContext() {
  releaseEgl();
  eglBindAPI(eglApi_);
  if (restore_) restore_();
}

}  // namespace viewer
