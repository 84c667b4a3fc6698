#pragma once

#include <functional>
#include <memory>

#include "tests/support/Canvas.h"
#include "tests/support/Process.h"

namespace test {

/// Whether the condition comes true before a generous deadline.
bool eventually(const std::function<bool()>& condition);

/// An X display: the one that INVENTOR_CUDA_TEST_DISPLAY names, or else an Xvfb of our own.
class Screen {
 public:
  Screen();

  /// The command, run on this display.
  Command command(const Command& program) const;
  std::string xdotool(Command steps) const;
  /// Waits for a window with this title, and returns its id.
  std::string findWindow(const std::string& title) const;
  Picture capture(const std::string& window) const;
  /// For the programs that start while the result lives.
  [[nodiscard]] std::shared_ptr<void> setDotsPerInch(int dots) const;
  /// As a file manager does it.
  void drop(const std::string& window, const std::string& path) const;

 private:
  std::unique_ptr<Process> server_;
  std::string name_;
};

}  // namespace test
