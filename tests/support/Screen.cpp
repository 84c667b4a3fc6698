#include "tests/support/Screen.h"

#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <inventor_cuda/SoCuda.h>

#include <chrono>
#include <thread>

namespace test {

bool eventually(const std::function<bool()>& condition) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(30ms);
  }
  return true;
}

Screen::Screen() {
  if (const char* given = std::getenv("INVENTOR_CUDA_TEST_DISPLAY")) {
    name_ = given;
    return;
  }
  server_ = std::make_unique<Process>(
      Command{"Xvfb", "-displayfd", "1", "-screen", "0", "640x480x24", "-nolisten", "tcp", "-noreset"});
  if (!eventually([&] { return server_->outputSoFar().ends_with('\n'); }))
    throw std::runtime_error("Xvfb did not start");
  name_ = ':' + std::to_string(std::stoi(server_->outputSoFar()));
}

Command Screen::command(const Command& program) const {
  Command wrapped{"env", "-u", "WAYLAND_DISPLAY", "DISPLAY=" + name_};
  // Xvfb draws in software, which a GPU cannot share memory with.
  if (SoCuda::getDefaultDevice().isCuda()) wrapped.emplace_back("__GLX_VENDOR_LIBRARY_NAME=nvidia");
  wrapped.insert(wrapped.end(), program.begin(), program.end());
  return wrapped;
}

std::string Screen::xdotool(Command steps) const {
  steps.insert(steps.begin(), "xdotool");
  return Process(command(steps)).wait().out;
}

std::string Screen::findWindow(const std::string& title) const {
  std::string found;
  if (!eventually([&] {
        found = xdotool({"search", "--onlyvisible", "--name", title});
        return !found.empty();
      })) {
    throw std::runtime_error("xdotool finds no window named " + title);
  }
  return std::to_string(std::stoul(found));
}

Picture Screen::capture(const std::string& window) const {
  const std::unique_ptr<Display, int (*)(Display*)> display(XOpenDisplay(name_.c_str()), XCloseDisplay);
  if (!display) throw std::runtime_error("cannot open the display " + name_);
  XWindowAttributes size{};
  XGetWindowAttributes(display.get(), std::stoul(window), &size);
  XImage* image = XGetImage(display.get(), std::stoul(window), 0, 0, size.width, size.height, AllPlanes, ZPixmap);
  Picture picture{size.width, size.height};
  for (int index = 0; index < size.width * size.height; ++index) {
    const unsigned long pixel = XGetPixel(image, index % size.width, index / size.width);
    for (const int shift : {16, 8, 0}) picture.rgb.push_back(static_cast<std::uint8_t>(pixel >> shift));
  }
  XDestroyImage(image);
  return picture;
}

}  // namespace test
