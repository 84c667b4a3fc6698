#include <GL/glew.h>

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glx.h>
#include <Inventor/C/glue/gl.h>
#include <Inventor/elements/SoGLCacheContextElement.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/rendering/HeadlessContext.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <mutex>
#include <numeric>
#include <string>

namespace inventor_cuda::toolkit {
namespace {

std::vector<EGLDeviceEXT> rankedDevices(int wantedCudaIndex) {
  const auto queryDevices = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  const auto queryAttribute =
      reinterpret_cast<PFNEGLQUERYDEVICEATTRIBEXTPROC>(eglGetProcAddress("eglQueryDeviceAttribEXT"));
  std::array<EGLDeviceEXT, 64> devices{};
  EGLint count = 0;
  if (!queryDevices || !queryAttribute || !queryDevices(devices.size(), devices.data(), &count)) return {};

  std::vector<int> cudaIndices(count);
  for (int index = 0; index < count; ++index) {
    EGLAttrib cudaIndex = -1;
    cudaIndices[index] =
        queryAttribute(devices[index], EGL_CUDA_DEVICE_NV, &cudaIndex) ? static_cast<int>(cudaIndex) : -1;
  }
  std::vector<EGLDeviceEXT> ranked;
  for (const std::size_t index : rankEglDevices(cudaIndices, wantedCudaIndex)) ranked.push_back(devices[index]);
  return ranked;
}

void releaseEgl() {
  if (eglGetCurrentContext() != EGL_NO_CONTEXT)
    eglMakeCurrent(eglGetCurrentDisplay(), EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

}  // namespace

std::vector<std::size_t> rankEglDevices(std::span<const int> cudaIndices, int wantedCudaIndex) {
  std::vector<std::size_t> order(cudaIndices.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t device) {
    const int index = cudaIndices[device];
    return index < 0 ? INT_MAX : index == wantedCudaIndex ? -1 : index;
  });
  return order;
}

// Coin 4.0.4 and 4.0.5 assume GLX, unless COIN_EGL says otherwise when they see their first context. The variable is
// restored, since it would mislead child processes.
void tellCoinOfContext() {
  static std::once_flag told;
  std::call_once(told, [] {
    const char* const given = std::getenv("COIN_EGL");
    const std::string before = given ? given : "";
    setenv("COIN_EGL", eglGetCurrentContext() == EGL_NO_CONTEXT ? "0" : "1", 1);
    cc_glglue_instance(static_cast<int>(SoGLCacheContextElement::getUniqueCacheContext()));
    given ? setenv("COIN_EGL", before.c_str(), 1) : unsetenv("COIN_EGL");
  });
}

HeadlessContext::HeadlessContext(int wantedCudaIndex) {
  const auto opens = [&](EGLDeviceEXT device) {
    return tryDisplay(eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr));
  };
  if (!std::ranges::any_of(rankedDevices(wantedCudaIndex), opens) &&
      !tryDisplay(eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr))) {
    throw Failure(
        "EGL gives no OpenGL context. Install NVIDIA's driver, or for drawing in software Mesa "
        "(on Debian libegl-mesa0 and libgl1-mesa-dri)");
  }
  // This reports that there is no GLX display, after it has loaded all that we need.
  glewInit();
  tellCoinOfContext();
}

// The display is left open, since every context on the device shares it.
HeadlessContext::~HeadlessContext() {
  if (eglGetCurrentContext() == context_) eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglDestroyContext(display_, context_);
}

void HeadlessContext::makeCurrent() const { eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_); }

bool HeadlessContext::tryDisplay(void* display) {
  constexpr std::array<EGLint, 5> wanted{EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                                         EGL_NONE};
  EGLConfig config = nullptr;
  EGLint configs = 0;
  if (display == EGL_NO_DISPLAY || !eglInitialize(display, nullptr, nullptr) || !eglBindAPI(EGL_OPENGL_API) ||
      !eglChooseConfig(display, wanted.data(), &config, 1, &configs) || configs == 0) {
    return false;
  }
  display_ = display;
  context_ = eglCreateContext(display, config, EGL_NO_CONTEXT, nullptr);
  if (context_ == EGL_NO_CONTEXT) return false;
  if (eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context_)) return true;
  eglDestroyContext(display, context_);
  return false;
}

SavedGlContext::SavedGlContext() : eglApi_(eglQueryAPI()) {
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

SavedGlContext::~SavedGlContext() {
  releaseEgl();
  eglBindAPI(eglApi_);
  if (restore_) restore_();
}

}  // namespace inventor_cuda::toolkit
