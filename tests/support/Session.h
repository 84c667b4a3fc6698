#pragma once

#include "tests/support/Rendered.h"
#include "tests/support/Screen.h"

namespace test {

/// A file holds a camera to eight digits, which can move a ray past an edge.
inline bool areAlike(const Picture& one, const Picture& other) { return one.differencesFrom(other, 2) <= 10; }

/// ivcuda's window at 1000 by 640, where the side panel is 330 wide and each bar 21 high.
class Session {
 public:
  explicit Session(const Screen& screen, Command arguments) : screen_(&screen), viewer_(command(std::move(arguments))) {
    window_ = screen.findWindow("^ivcuda");
    pointAt(990, 30);
  }

  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  /// Quits as a user does, and discards any changes. A sanitizer reports nothing of a program that is killed.
  // NOLINTNEXTLINE(bugprone-exception-escape)
  ~Session() {
    if (viewer_.hasEnded()) return;
    CHECK(eventually([&] {
      screen_->xdotool({"key", "ctrl+q", "sleep", "0.1", "key", "ctrl+d"});
      return viewer_.hasEnded();
    }));
    if (viewer_.hasEnded()) CHECK(viewer_.wait().status <= 1);
  }

  Process& viewer() { return viewer_; }
  void pointAt(int x, int y, const Command& then = {}) const {
    Command steps{"mousemove", "--window", window_, std::to_string(x), std::to_string(y)};
    steps.insert(steps.end(), then.begin(), then.end());
    screen_->xdotool(steps);
  }
  void click(int x, int y, int button = 1) const { pointAt(x, y, {"sleep", "0.1", "click", std::to_string(button)}); }
  void drag(int x, int y, int right, int down, int button = 1) const {
    pointAt(x, y,
            {"sleep", "0.1", "mousedown", std::to_string(button), "mousemove_relative", "--", std::to_string(right),
             std::to_string(down), "sleep", "0.1", "mouseup", std::to_string(button)});
  }
  void press(const std::string& key) const { screen_->xdotool({"key", key}); }
  void enter(const std::string& words) const {
    screen_->xdotool({"type", words});
    press("Return");
  }
  void drop(const std::string& path) const { screen_->drop(window_, path); }
  bool getsTitle(const std::string& title) const {
    return eventually([&] { return screen_->xdotool({"getwindowname", window_}) == title + '\n'; });
  }

  Picture whole() const { return screen_->capture(window_); }
  Picture picture() const {
    const Picture all = whole();
    Picture part{all.width - 330, all.height - 42};
    for (int row = 21; row < all.height - 21; ++row)
      part.rgb.insert(part.rgb.end(), &all.rgb[3 * (row * all.width + 330)], &all.rgb[3 * (row + 1) * all.width]);
    return part;
  }
  bool comesToShow(const Picture& expected) const {
    return eventually([&] { return areAlike(picture(), expected); });
  }

 private:
  Command command(Command arguments) const {
    arguments.insert(arguments.begin(), {"view", "--size", "1000x640", "--background", "black", "--samples", "1"});
    return screen_->command(ivcudaOnDevice(arguments));
  }

  const Screen* screen_;
  Process viewer_;
  std::string window_;
};

inline Picture renderedAsInWindow(const std::string& file, const Command& options = {}, int height = 598) {
  const TempFolder folder;
  Command arguments{
      "render", file,        "-o", folder / "out.png", "--size", "670x" + std::to_string(height), "--background",
      "black",  "--samples", "1"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  REQUIRE(ivcuda(arguments).status == 0);
  return readPicture(folder / "out.png");
}

}  // namespace test
