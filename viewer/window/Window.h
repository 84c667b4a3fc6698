#pragma once

#include <Inventor/SbVec2f.h>
#include <Inventor/SbVec2s.h>

#include <functional>
#include <optional>
#include <string>

struct GLFWwindow;

namespace viewer {

/// The program's one window, whose OpenGL context is current while it lives.
class Window {
 public:
  enum class Drag { ORBIT, PAN, ZOOM };

  /// Throws a Failure if there is no display.
  Window(const std::string& title, const SbVec2s& size, int samples, bool isShown = true);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  SbVec2s pixelSize() const;
  bool isVisible() const;
  bool isClosing() const;
  bool isDragging() const { return drag_.has_value(); }
  void setTitle(const std::string& title);
  void close();
  void present();

  /// Sleeps until there is an event, for at most the given time, and calls the handlers below.
  void handleEvents(std::optional<double> seconds);

  /// The distance is in lengths of the shorter side, with y upwards.
  std::function<void(Drag, const SbVec2f&)> onDrag;
  std::function<void(float notches)> onScroll;

  /// A GLFW key code, which for a letter is the capital that the user's layout has there.
  std::function<void(int key)> onKey;
  std::function<void()> onExposure;

 private:
  static Window& of(GLFWwindow* handle);
  void listen();
  void movePointer(const SbVec2f& position);

  GLFWwindow* handle_ = nullptr;
  SbVec2f pointer_{0, 0};
  std::optional<Drag> drag_;
};

}  // namespace viewer
