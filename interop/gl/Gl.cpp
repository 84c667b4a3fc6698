#include "interop/gl/Gl.h"

#include "interop/Error.h"
#include "interop/Text.h"

namespace inventor_cuda {
namespace {

std::string glString(GLenum name) {
  const GLubyte* text = glGetString(name);
  return text ? reinterpret_cast<const char*>(text) : "none";
}

}  // namespace

void requireUsableGl() {
  // Under EGL this reports that there is no GLX display, after it has loaded all that we need.
  glewInit();
  if (!GLEW_VERSION_3_1) {
    throw Error(concat("drawing needs OpenGL 3.1, and ", glRendererName(), " has ", glString(GL_VERSION)));
  }
}

std::string glRendererName() { return glString(GL_RENDERER); }

void clearGlErrors() {
  // Bounded, because a lost context reports an error for ever.
  for (int cleared = 0; cleared < 16 && glGetError() != GL_NO_ERROR; ++cleared) {
  }
}

void checkGlStorage(std::size_t bytes) {
  if (const GLenum error = glGetError(); error != GL_NO_ERROR) {
    throw Error(concat("out of memory in OpenGL: ", glRendererName(), " refused ", bytes, " bytes (",
                       bytesToText(bytes), ") with error ", error));
  }
}

}  // namespace inventor_cuda
