#include "interop/gl/Gl.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "interop/Error.h"
#include "interop/Faults.h"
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
    throw Error(fmt::format("drawing needs OpenGL 3.1, and {} has {}", glRendererName(), glString(GL_VERSION)));
  }
  // OpenGL 3.1 has no profiles; the ARB_compatibility extension takes their place.
  if (GLEW_VERSION_3_2 ? (glInteger(GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_CORE_PROFILE_BIT) != 0
                       : !GLEW_ARB_compatibility) {
    throw Error(
        "this OpenGL context has the core profile, and Coin draws only in the compatibility profile; "
        "in Qt, ask for QSurfaceFormat::CompatibilityProfile");
  }
}

std::string glRendererName() { return glString(GL_RENDERER); }

bool isSoftwareGl() { return glRendererName().find("pipe") != std::string::npos; }

GlViewport glViewportNow() {
  GlViewport viewport{};
  glGetIntegerv(GL_VIEWPORT, viewport.data());
  return viewport;
}

const void* currentGlContext() {
  // Only a library that the program has loaded already can have a current context.
  for (const auto& [library, function] :
       {std::pair{"libEGL.so.1", "eglGetCurrentContext"}, std::pair{"libGLX.so.0", "glXGetCurrentContext"},
        std::pair{"libGL.so.1", "glXGetCurrentContext"}}) {
    const std::unique_ptr<void, int (*)(void*)> loaded(dlopen(library, RTLD_LAZY | RTLD_NOLOAD), dlclose);
    const auto ask = reinterpret_cast<void* (*)()>(loaded ? dlsym(loaded.get(), function) : nullptr);
    if (const void* context = ask ? ask() : nullptr) return context;
  }
  return nullptr;
}

bool meansCannotShare(const Error& error) {
  return error.code() != ErrorCode::OUT_OF_MEMORY && error.code() != ErrorCode::LAUNCH_FAILED;
}

std::string whyNotShared(const std::string& device, const Error& error) {
  return fmt::format(
      "{} cannot share memory with the OpenGL renderer \"{}\": {}. Results go through host memory instead, which is "
      "slower. To avoid that, run OpenGL on the same NVIDIA GPU: on a hybrid laptop set __NV_PRIME_RENDER_OFFLOAD=1 "
      "and __GLX_VENDOR_LIBRARY_NAME=nvidia. WSL2 and most remote desktops cannot share.",
      device, glRendererName(), error.what());
}

void clearGlErrors() {
  // Bounded, because a lost context reports an error for ever.
  for (int cleared = 0; cleared < 16 && glGetError() != GL_NO_ERROR; ++cleared) {
  }
}

void checkGlStorage(std::size_t bytes) {
  const GLenum error = faultStrikes(Fault::ALLOCATE) ? GL_OUT_OF_MEMORY : glGetError();
  if (error != GL_NO_ERROR) {
    throw Error(fmt::format("out of memory in OpenGL: {} refused {} bytes ({}) with error {}", glRendererName(), bytes,
                            bytesToText(bytes), error),
                ErrorCode::OUT_OF_MEMORY);
  }
}

void requireTextureFits(std::int64_t width, std::int64_t height) {
  if (const GLint limit = glInteger(GL_MAX_TEXTURE_SIZE); std::max(width, height) > limit) {
    throw Error(fmt::format("an image of {} x {} is too large for a texture: {} allows {} a side", width, height,
                            glRendererName(), limit));
  }
}

GLint glInteger(GLenum query) {
  GLint value = 0;
  glGetIntegerv(query, &value);
  return value;
}

GLuint newTextureName() {
  GLuint name = 0;
  glGenTextures(1, &name);
  return name;
}

}  // namespace inventor_cuda
