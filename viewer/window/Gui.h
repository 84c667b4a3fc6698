#pragma once

#include <Inventor/SbVec2f.h>

#include <array>
#include <optional>
#include <set>
#include <vector>

#include "window/Window.h"

namespace viewer {

/// Dear ImGui in the window. Its coordinates are the window's pixels.
class Gui {
 public:
  explicit Gui(Window& window);
  Gui(const Gui&) = delete;
  Gui& operator=(const Gui&) = delete;
  ~Gui();

  /// Takes as much of the window's input as one frame can tell apart, and returns it. ImGui 1.86 only looks at the
  /// state of the keys and buttons, and would miss those that go down and up between two frames.
  std::vector<Input> beginFrame(float zoom, bool takesInput);
  void endFrame(bool draws);

 private:
  void take(const Input& input);
  void takeKey(const KeyChange& key);

  Window* window_;
  std::set<int> keysDown_;
  float scale_ = 0;
  std::optional<SbVec2f> pointer_;
  std::array<bool, 3> buttons_{};
};

}  // namespace viewer
