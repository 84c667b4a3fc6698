#pragma once

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <Inventor/C/glue/gl.h>
#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/misc/SoContextHandler.h>

#include <algorithm>
#include <array>
#include <cstdlib>

/// An OpenGL context with no display.
class PixelBuffer {
 public:
  PixelBuffer(int width, int height) {
    setenv("COIN_EGL", "1", 0);
    EGLDeviceEXT device = nullptr;
    EGLint count = 0;
    reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"))(1, &device, &count);
    display_ = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
    eglInitialize(display_, nullptr, nullptr);
    eglBindAPI(EGL_OPENGL_API);
    constexpr std::array wanted{
        EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_RED_SIZE, 8, EGL_DEPTH_SIZE, 24,
        EGL_NONE};
    EGLConfig config = nullptr;
    eglChooseConfig(display_, wanted.data(), &config, 1, &count);
    const std::array size{EGL_WIDTH, width, EGL_HEIGHT, height, EGL_NONE};
    surface_ = eglCreatePbufferSurface(display_, config, size.data());
    context_ = eglCreateContext(display_, config, EGL_NO_CONTEXT, nullptr);
  }
  PixelBuffer(const PixelBuffer&) = delete;
  PixelBuffer& operator=(const PixelBuffer&) = delete;
  ~PixelBuffer() {
    release();
    eglDestroyContext(display_, context_);
    eglDestroySurface(display_, surface_);
  }

  bool makeCurrent() const { return eglMakeCurrent(display_, surface_, surface_, context_) != EGL_FALSE; }
  void release() const { eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT); }

 private:
  EGLDisplay display_;
  EGLSurface surface_;
  EGLContext context_;
};

/// For SoOffscreenRenderer. Its own contexts need a display, and in Coin 4.0.0 indirect GLX, which is switched off
/// today.
inline void giveCoinContexts() {
  static cc_glglue_offscreen_cb_functions functions{
      [](unsigned width, unsigned height) -> void* {
        return new PixelBuffer(static_cast<int>(width), static_cast<int>(height));
      },
      [](void* buffer) -> SbBool { return static_cast<PixelBuffer*>(buffer)->makeCurrent(); },
      [](void* buffer) { static_cast<PixelBuffer*>(buffer)->release(); },
      [](void* buffer) { delete static_cast<PixelBuffer*>(buffer); }};
  cc_glglue_context_set_offscreen_cb_functions(&functions);
}

/// Stands for your viewer: 64 x 64 pixels.
class Offscreen {
 public:
  Offscreen() { buffer_.makeCurrent(); }
  Offscreen(const Offscreen&) = delete;
  Offscreen& operator=(const Offscreen&) = delete;
  ~Offscreen() { SoContextHandler::destructingContext(action_.getCacheContext()); }

  /// Returns the pixels that are not black.
  long draw(SoNode* scene) {
    glClear(GL_COLOR_BUFFER_BIT);
    action_.apply(scene);
    std::array<unsigned char, side * side> red{};
    glReadPixels(0, 0, side, side, GL_RED, GL_UNSIGNED_BYTE, red.data());
    return std::ssize(red) - std::ranges::count(red, 0);
  }

 private:
  static constexpr int side = 64;
  PixelBuffer buffer_{side, side};
  SoGLRenderAction action_{SbViewportRegion(side, side)};
};
