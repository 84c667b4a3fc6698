#include "window/Gui.h"

#include <GL/glew.h>

#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl2.h>
#include <imgui.h>

#include <algorithm>
#include <cfloat>
#include <utility>

#include "panels/Look.h"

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
  ImGui_ImplGlfw_InitForOpenGL(window.handle(), false);
  ImGui_ImplOpenGL2_Init();
}

Gui::~Gui() {
  ImGui_ImplOpenGL2_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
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
    ImGui_ImplGlfw_KeyCallback(handle, key->key, 0, key->action, key->modifiers);
  } else if (const auto* typing = std::get_if<Typing>(&input)) {
    ImGui_ImplGlfw_CharCallback(handle, typing->character);
  }
}

std::vector<Input> Gui::beginFrame(float zoom, bool takesInput) {
  if (const float scale = window_->scale() * zoom; std::exchange(scale_, scale) != scale) {
    ImGui_ImplOpenGL2_DestroyFontsTexture();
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
  io.MousePos = pointer_ ? ImVec2((*pointer_)[0], (*pointer_)[1]) : ImVec2(-FLT_MAX, -FLT_MAX);
  std::ranges::copy(buttons_, io.MouseDown);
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
