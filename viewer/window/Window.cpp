#include "window/Window.h"

#include <GL/glew.h>

#include <GLFW/glfw3.h>

#include <algorithm>
#include <cctype>

#include "Failure.h"

namespace viewer {
namespace {

[[noreturn]] void failToOpen() {
  const char* cause = nullptr;
  glfwGetError(&cause);
  const std::string message = std::string("cannot open a window: ") + (cause ? cause : "GLFW gives no cause") +
                              ". With no display, use ivcuda render FILE -o OUT.png";
  glfwTerminate();
  throw Failure(message);
}

Window::Drag dragFor(int button, int modifiers) {
  if (button == GLFW_MOUSE_BUTTON_RIGHT) return Window::Drag::ZOOM;
  return button == GLFW_MOUSE_BUTTON_LEFT && (modifiers & GLFW_MOD_SHIFT) == 0 ? Window::Drag::ORBIT
                                                                               : Window::Drag::PAN;
}

}  // namespace

Window::Window(const std::string& title, const SbVec2s& size, int samples, bool isShown) {
  if (glfwInit() == GLFW_FALSE) failToOpen();
  glfwWindowHint(GLFW_VISIBLE, isShown ? GLFW_TRUE : GLFW_FALSE);
  glfwWindowHint(GLFW_SAMPLES, samples > 1 ? samples : 0);
  glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
  handle_ = glfwCreateWindow(size[0], size[1], title.c_str(), nullptr, nullptr);
  if (!handle_) failToOpen();
  glfwMakeContextCurrent(handle_);
  glfwSwapInterval(1);
  glewInit();
  listen();
}

Window::~Window() { glfwTerminate(); }

SbVec2s Window::pixelSize() const {
  int width = 0;
  int height = 0;
  glfwGetFramebufferSize(handle_, &width, &height);
  return {static_cast<short>(width), static_cast<short>(height)};
}

bool Window::isVisible() const {
  const SbVec2s size = pixelSize();
  return size[0] > 0 && size[1] > 0 && glfwGetWindowAttrib(handle_, GLFW_ICONIFIED) == GLFW_FALSE;
}

bool Window::isClosing() const { return glfwWindowShouldClose(handle_) == GLFW_TRUE; }

void Window::setTitle(const std::string& title) { glfwSetWindowTitle(handle_, title.c_str()); }

void Window::close() { glfwSetWindowShouldClose(handle_, GLFW_TRUE); }

void Window::present() { glfwSwapBuffers(handle_); }

// NOLINTNEXTLINE(readability-make-member-function-const): GLFW calls back into the window.
void Window::handleEvents(std::optional<double> seconds) {
  if (!seconds || !isVisible()) return glfwWaitEvents();
  if (*seconds > 0) return glfwWaitEventsTimeout(*seconds);
  glfwPollEvents();
}

Window& Window::of(GLFWwindow* handle) { return *static_cast<Window*>(glfwGetWindowUserPointer(handle)); }

void Window::listen() {
  glfwSetWindowUserPointer(handle_, this);
  glfwSetMouseButtonCallback(handle_, [](GLFWwindow* handle, int button, int action, int modifiers) {
    of(handle).drag_ = action == GLFW_PRESS ? std::optional(dragFor(button, modifiers)) : std::nullopt;
  });
  glfwSetCursorPosCallback(handle_, [](GLFWwindow* handle, double x, double y) {
    of(handle).movePointer({static_cast<float>(x), static_cast<float>(-y)});
  });
  glfwSetScrollCallback(handle_,
                        [](GLFWwindow* handle, double /*x*/, double y) { of(handle).onScroll(static_cast<float>(y)); });
  glfwSetKeyCallback(handle_, [](GLFWwindow* handle, int key, int scanCode, int action, int /*modifiers*/) {
    const char* name = glfwGetKeyName(key, scanCode);
    const bool isLetter = name && name[0] >= 'a' && name[0] <= 'z';
    if (action == GLFW_PRESS) of(handle).onKey(isLetter ? std::toupper(name[0]) : key);
  });
  glfwSetWindowRefreshCallback(handle_, [](GLFWwindow* handle) { of(handle).onExposure(); });
  glfwSetFramebufferSizeCallback(handle_,
                                 [](GLFWwindow* handle, int /*width*/, int /*height*/) { of(handle).onExposure(); });
}

void Window::movePointer(const SbVec2f& position) {
  int width = 0;
  int height = 0;
  glfwGetWindowSize(handle_, &width, &height);
  if (drag_) onDrag(*drag_, (position - pointer_) / static_cast<float>(std::max(std::min(width, height), 1)));
  pointer_ = position;
}

}  // namespace viewer
