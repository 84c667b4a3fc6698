#include "window/Window.h"

#include <GL/glew.h>

#include <GLFW/glfw3.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/rendering/HeadlessContext.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <utility>

#include "Toolkit.h"

namespace viewer {
namespace {

std::string lastError() {
  const char* cause = nullptr;
  glfwGetError(&cause);
  return cause ? cause : "GLFW gives no cause";
}

[[noreturn]] void failToOpen() {
  const std::string message =
      "cannot open a window: " + lastError() + ". With no display, use ivcuda render FILE -o OUT.png";
  glfwTerminate();
  throw Failure(message);
}

/// GLFW's codes of letters and signs are their ASCII codes, and name places on an American keyboard.
int inUsersLayout(int key, int scanCode) {
  const char* name = key >= GLFW_KEY_KP_0 ? nullptr : glfwGetKeyName(key, scanCode);
  return name && name[0] > ' ' && name[1] == 0 ? std::toupper(name[0]) : key;
}

SbVec2f toVector(double x, double y) { return {static_cast<float>(x), static_cast<float>(y)}; }

}  // namespace

Window::Window(const std::string& title, const SbVec2s& size, bool isShown) : title_(title) {
#ifdef GLFW_PLATFORM
  // From 3.4 on GLFW tries Wayland first, and complains where there is none. Coin and GLEW are built for X's GLX.
  if (std::getenv("DISPLAY")) glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
#endif
  if (glfwInit() == GLFW_FALSE) failToOpen();
  glfwWindowHint(GLFW_VISIBLE, isShown ? GLFW_TRUE : GLFW_FALSE);
  glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
  handle_ = glfwCreateWindow(size[0], size[1], title.c_str(), nullptr, nullptr);
  if (!handle_) failToOpen();
  glfwMakeContextCurrent(handle_);
  glfwSwapInterval(1);
  glewInit();
  tellCoinOfContext();
  listen();
}

Window::~Window() { glfwTerminate(); }

GLFWwindow* Window::makeSharedContext() {
  glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
  GLFWwindow* const hidden = glfwCreateWindow(16, 16, "", nullptr, handle_);
  if (!hidden) throw Failure("cannot make a second OpenGL context: " + lastError());
  return hidden;
}

SbVec2s Window::pixelSize() const {
  int width = 0;
  int height = 0;
  glfwGetFramebufferSize(handle_, &width, &height);
  return {static_cast<short>(width), static_cast<short>(height)};
}

float Window::pixelsPerUnit() const {
  int width = 0;
  glfwGetWindowSize(handle_, &width, nullptr);
  return width > 0 ? static_cast<float>(pixelSize()[0]) / static_cast<float>(width) : 1;
}

float Window::scale() const {
  float scale = 1;
  glfwGetWindowContentScale(handle_, &scale, nullptr);
  return std::max(scale, 1.0F);
}

bool Window::isVisible() const {
  const SbVec2s size = pixelSize();
  return size[0] > 0 && size[1] > 0 && glfwGetWindowAttrib(handle_, GLFW_ICONIFIED) == GLFW_FALSE;
}

void Window::setTitle(const std::string& title) {
  if (std::exchange(title_, title) != title) glfwSetWindowTitle(handle_, title.c_str());
}

void Window::hide() { glfwHideWindow(handle_); }

void Window::present() { glfwSwapBuffers(handle_); }

void Window::waitForInput(std::optional<double> seconds) {
  if (!input_.empty() || seconds.value_or(1) <= 0) return glfwPollEvents();
  seconds ? glfwWaitEventsTimeout(*seconds) : glfwWaitEvents();
}

void Window::wake() { glfwPostEmptyEvent(); }

void Window::add(GLFWwindow* handle, Input input) {
  static_cast<Window*>(glfwGetWindowUserPointer(handle))->input_.push_back(std::move(input));
}

void Window::listen() {
  glfwSetWindowUserPointer(handle_, this);
  glfwSetCursorPosCallback(handle_,
                           [](GLFWwindow* from, double x, double y) { add(from, PointerMove{toVector(x, y)}); });
  glfwSetCursorEnterCallback(handle_, [](GLFWwindow* from, int hasEntered) {
    if (hasEntered == GLFW_FALSE) add(from, PointerLeave{});
  });
  glfwSetMouseButtonCallback(handle_, [](GLFWwindow* from, int button, int action, int /*modifiers*/) {
    add(from, ButtonChange{button, action == GLFW_PRESS});
  });
  glfwSetScrollCallback(handle_, [](GLFWwindow* from, double x, double y) { add(from, Scroll{toVector(x, y)}); });
  glfwSetKeyCallback(handle_, [](GLFWwindow* from, int key, int scanCode, int action, int modifiers) {
    add(from, KeyChange{inUsersLayout(key, scanCode), action, modifiers});
  });
  glfwSetCharCallback(handle_, [](GLFWwindow* from, unsigned character) { add(from, Typing{character}); });
  glfwSetWindowFocusCallback(handle_, [](GLFWwindow* from, int has) { add(from, FocusChange{has == GLFW_TRUE}); });
  glfwSetDropCallback(handle_, [](GLFWwindow* from, int count, const char** paths) {
    if (count > 0) add(from, Drop{paths[0]});
  });
  glfwSetWindowCloseCallback(handle_, [](GLFWwindow* from) { add(from, CloseRequest{}); });
  glfwSetWindowRefreshCallback(handle_, [](GLFWwindow* from) { add(from, Exposure{}); });
  glfwSetFramebufferSizeCallback(handle_,
                                 [](GLFWwindow* from, int /*width*/, int /*height*/) { add(from, Exposure{}); });
  glfwSetWindowContentScaleCallback(handle_, [](GLFWwindow* from, float /*x*/, float /*y*/) { add(from, Exposure{}); });
}

}  // namespace viewer
