#include "window/Gui.h"

#include <GL/glew.h>

#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl2.h>

#include <algorithm>
#include <cfloat>
#include <map>
#include <utility>

#include "panels/Look.h"
#include "panels/Widgets.h"

namespace viewer {
namespace {

bool needsOwnFrame(const Input& input) {
  return std::holds_alternative<ButtonChange>(input) || std::holds_alternative<KeyChange>(input) ||
         std::holds_alternative<FocusChange>(input);
}

}  // namespace

Gui::Gui(Window& window) : window_(&window) {
  IMGUI_CHECKVERSION();
  ImGui::CreateContext();
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.ConfigInputTextCursorBlink = false;
  io.ConfigDragClickToInputText = true;
#if IMGUI_VERSION_NUM >= 18900
  io.ConfigInputTrickleEventQueue = false;  // beginFrame() chooses what a frame takes.
#endif
  ImGui_ImplGlfw_InitForOpenGL(window.handle(), false);
  ImGui_ImplOpenGL2_Init();
}

Gui::~Gui() {
  ImGui_ImplOpenGL2_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
}

void Gui::takeKey(const KeyChange& key) {
#if IMGUI_VERSION_NUM >= 18900
  // ImGui's GLFW back end would apply the keyboard layout again, and use the current modifiers instead of those at the
  // time of the key event.
  ImGuiIO& io = ImGui::GetIO();
  const bool isDown = key.action != GLFW_RELEASE;
  isDown ? static_cast<void>(keysDown_.insert(key.key)) : static_cast<void>(keysDown_.erase(key.key));
  io.AddKeyEvent(ImGuiMod_Ctrl,
                 keysDown_.contains(GLFW_KEY_LEFT_CONTROL) || keysDown_.contains(GLFW_KEY_RIGHT_CONTROL));
  io.AddKeyEvent(ImGuiMod_Shift, keysDown_.contains(GLFW_KEY_LEFT_SHIFT) || keysDown_.contains(GLFW_KEY_RIGHT_SHIFT));
  io.AddKeyEvent(ImGuiMod_Alt, keysDown_.contains(GLFW_KEY_LEFT_ALT) || keysDown_.contains(GLFW_KEY_RIGHT_ALT));
  if (key.key >= 'A' && key.key <= 'Z') io.AddKeyEvent(letterKey(static_cast<char>(key.key)), isDown);
  static const std::map<int, ImGuiKey> editingKeys{{GLFW_KEY_TAB, ImGuiKey_Tab},
                                                   {GLFW_KEY_LEFT, ImGuiKey_LeftArrow},
                                                   {GLFW_KEY_RIGHT, ImGuiKey_RightArrow},
                                                   {GLFW_KEY_UP, ImGuiKey_UpArrow},
                                                   {GLFW_KEY_DOWN, ImGuiKey_DownArrow},
                                                   {GLFW_KEY_PAGE_UP, ImGuiKey_PageUp},
                                                   {GLFW_KEY_PAGE_DOWN, ImGuiKey_PageDown},
                                                   {GLFW_KEY_HOME, ImGuiKey_Home},
                                                   {GLFW_KEY_END, ImGuiKey_End},
                                                   {GLFW_KEY_INSERT, ImGuiKey_Insert},
                                                   {GLFW_KEY_DELETE, ImGuiKey_Delete},
                                                   {GLFW_KEY_BACKSPACE, ImGuiKey_Backspace},
                                                   {GLFW_KEY_SPACE, ImGuiKey_Space},
                                                   {GLFW_KEY_ENTER, ImGuiKey_Enter},
                                                   {GLFW_KEY_ESCAPE, ImGuiKey_Escape},
                                                   {GLFW_KEY_KP_ENTER, ImGuiKey_KeypadEnter}};
  if (editingKeys.contains(key.key)) io.AddKeyEvent(editingKeys.at(key.key), isDown);
#else
  ImGui_ImplGlfw_KeyCallback(window_->handle(), key.key, 0, key.action, key.modifiers);
#endif
}

void Gui::take(const Input& input) {
  GLFWwindow* const handle = window_->handle();
  if (const auto* move = std::get_if<PointerMove>(&input)) {
    pointer_ = move->place * window_->pixelsPerUnit();
  } else if (std::holds_alternative<PointerLeave>(input) && buttons_ == decltype(buttons_){}) {
    pointer_.reset();
  } else if (const auto* button = std::get_if<ButtonChange>(&input); button && button->button < std::ssize(buttons_)) {
    buttons_[button->button] = button->isDown;
  } else if (const auto* scroll = std::get_if<Scroll>(&input)) {
    ImGui_ImplGlfw_ScrollCallback(handle, scroll->notches[0], scroll->notches[1]);
  } else if (const auto* key = std::get_if<KeyChange>(&input)) {
    takeKey(*key);
  } else if (const auto* typing = std::get_if<Typing>(&input)) {
    ImGui_ImplGlfw_CharCallback(handle, typing->character);
  }
}

std::vector<Input> Gui::beginFrame(float zoom, bool takesInput) {
  if (const float scale = window_->scale() * zoom; std::exchange(scale_, scale) != scale) {
#if IMGUI_VERSION_NUM < 19200
    ImGui_ImplOpenGL2_DestroyFontsTexture();
#endif
    applyLook(scale);
  }
  std::vector<Input> taken;
  for (std::deque<Input>& input = window_->input(); takesInput && !input.empty(); input.pop_front()) {
    // A key's character comes with it. In a later frame it would land in the field that the key has just opened.
    const bool isKeysOwn = !taken.empty() && std::holds_alternative<KeyChange>(taken.back()) &&
                           std::holds_alternative<Typing>(input.front());
    if (!taken.empty() && !isKeysOwn && (needsOwnFrame(input.front()) || needsOwnFrame(taken.front()))) break;
    take(taken.emplace_back(input.front()));
  }

  ImGui_ImplOpenGL2_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  ImGuiIO& io = ImGui::GetIO();
  const SbVec2s size = window_->pixelSize();
  io.DisplaySize = {static_cast<float>(size[0]), static_cast<float>(size[1])};
  io.DisplayFramebufferScale = {1, 1};
  const SbVec2f pointer = pointer_.value_or(SbVec2f(-FLT_MAX, -FLT_MAX));
#if IMGUI_VERSION_NUM >= 18900
  io.AddMousePosEvent(pointer[0], pointer[1]);
  for (int button = 0; button < std::ssize(buttons_); ++button) io.AddMouseButtonEvent(button, buttons_[button]);
#else
  io.MousePos = {pointer[0], pointer[1]};
  std::ranges::copy(buttons_, io.MouseDown);
#endif
  ImGui::NewFrame();
  return taken;
}

void Gui::endFrame(bool draws) {
  ImGui::Render();
  if (!draws) return;
  ImGui_ImplOpenGL2_RenderDrawData(ImGui::GetDrawData());
  // The scene's thread may write the picture's texture again as soon as the next one is taken.
  glFinish();
  window_->present();
}

}  // namespace viewer
