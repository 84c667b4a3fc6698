#pragma once

#include <Inventor/SbVec2s.h>

#include <deque>
#include <optional>
#include <string>

#include "window/Input.h"

struct GLFWwindow;

namespace viewer {

/// The program's one window, whose OpenGL context is current in the main thread while it lives.
class Window {
 public:
  /// Throws a Failure if there is no display.
  Window(const std::string& title, const SbVec2s& size, bool isShown = true);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  GLFWwindow* handle() const { return handle_; }
  /// Another OpenGL context, for another thread, which shares textures with the window's. It is destroyed with the
  /// window.
  GLFWwindow* makeSharedContext();

  SbVec2s pixelSize() const;
  /// Wayland counts in units of several pixels.
  float pixelsPerUnit() const;
  /// The screen's scale factor, which is 1 on an ordinary screen.
  float scale() const;
  bool isVisible() const;

  void setTitle(const std::string& title);
  void hide();
  void present();

  /// Sleeps until there is input or a wake(), for at most the given time.
  void waitForInput(std::optional<double> seconds);
  /// Events in the order of arrival. Remove those that you have handled.
  std::deque<Input>& input() { return input_; }
  /// Any thread may call this.
  static void wake();

 private:
  static void add(GLFWwindow* handle, Input input);
  void listen();

  GLFWwindow* handle_ = nullptr;
  std::string title_;
  std::deque<Input> input_;
};

}  // namespace viewer
