#pragma once

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/misc/SoContextHandler.h>

#include <algorithm>
#include <array>
#include <cstdlib>

/// Stands for your viewer: 64 x 64 pixels with no display.
class Offscreen {
 public:
  Offscreen() {
    setenv("COIN_EGL", "1", 0);
    EGLDeviceEXT device = nullptr;
    EGLint count = 0;
    reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"))(1, &device, &count);
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
    eglInitialize(display, nullptr, nullptr);
    eglBindAPI(EGL_OPENGL_API);
    constexpr std::array wanted{EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_RED_SIZE, 8,
                                EGL_NONE};
    EGLConfig config = nullptr;
    eglChooseConfig(display, wanted.data(), &config, 1, &count);
    constexpr std::array size{EGL_WIDTH, side, EGL_HEIGHT, side, EGL_NONE};
    EGLSurface surface = eglCreatePbufferSurface(display, config, size.data());
    eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, EGL_NO_CONTEXT, nullptr));
  }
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
  SoGLRenderAction action_{SbViewportRegion(side, side)};
};
