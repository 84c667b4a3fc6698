#include "tests/support/Screen.h"

#include <X11/Xatom.h>
#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <inventor_cuda/SoCuda.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <thread>

namespace test {
namespace {

using Connection = std::unique_ptr<Display, int (*)(Display*)>;

Connection connectTo(const std::string& name) {
  Connection display(XOpenDisplay(name.c_str()), XCloseDisplay);
  if (!display) throw std::runtime_error("cannot open the display " + name);
  return display;
}

void setText(Display* display, Window window, Atom property, Atom type, const std::string& text) {
  XChangeProperty(display, window, property, type, 8, PropModeReplace,
                  reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size()));
}

}  // namespace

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
      Command{"Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset"});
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
  const Connection display = connectTo(name_);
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

std::shared_ptr<void> Screen::setDotsPerInch(int dots) const {
  // The connection stays, since a server may forget everything when its last one closes.
  const std::shared_ptr<Display> display(connectTo(name_).release(), [](Display* own) {
    XDeleteProperty(own, DefaultRootWindow(own), XA_RESOURCE_MANAGER);
    XCloseDisplay(own);
  });
  setText(display.get(), DefaultRootWindow(display.get()), XA_RESOURCE_MANAGER, XA_STRING,
          "Xft.dpi: " + std::to_string(dots) + '\n');
  XSync(display.get(), False);
  return display;
}

void Screen::drop(const std::string& window, const std::string& path) const {
  const Connection connection = connectTo(name_);
  Display* const display = connection.get();
  const auto atom = [&](const char* name) { return XInternAtom(display, name, False); };
  const Window target = std::stoul(window);
  const Window source = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0);
  const auto send = [&](const char* type, const std::array<Atom, 5>& words) {
    XEvent event{.xclient = {.type = ClientMessage, .window = target, .message_type = atom(type), .format = 32}};
    std::ranges::copy(words, event.xclient.data.l);
    XSendEvent(display, target, False, NoEventMask, &event);
  };
  constexpr Atom version = 5;
  XSetSelectionOwner(display, atom("XdndSelection"), source, CurrentTime);
  send("XdndEnter", {source, version << 24, atom("text/uri-list")});
  send("XdndDrop", {source});
  XEvent event{};
  if (!eventually([&] { return XCheckTypedEvent(display, SelectionRequest, &event) == True; }))
    throw std::runtime_error("the window did not ask for what was dropped");
  const XSelectionRequestEvent request = event.xselectionrequest;
  setText(display, request.requestor, request.property, request.target, "file://" + path + "\r\n");
  event.xselection = {.type = SelectionNotify,
                      .requestor = request.requestor,
                      .selection = request.selection,
                      .target = request.target,
                      .property = request.property};
  XSendEvent(display, request.requestor, False, NoEventMask, &event);
  // Its answer needs the source to be there still.
  eventually([&] { return XCheckTypedEvent(display, ClientMessage, &event) == True; });
}

}  // namespace test
