#include "panels/Actions.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <fmt/ranges.h>
#include <imgui.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <string_view>

namespace viewer {
namespace {

std::string nameOf(const Action::Key& key) {
  static const std::map<int, const char*> names{{GLFW_KEY_SPACE, "Space"},
                                                {GLFW_KEY_COMMA, "Comma"},
                                                {GLFW_KEY_PERIOD, "Full stop"},
                                                {GLFW_KEY_ESCAPE, "Escape"},
                                                {GLFW_KEY_HOME, "Home"},
                                                {GLFW_KEY_DELETE, "Delete"},
                                                {GLFW_KEY_UP, "Up"},
                                                {GLFW_KEY_DOWN, "Down"},
                                                {GLFW_KEY_PAGE_UP, "Page Up"},
                                                {GLFW_KEY_PAGE_DOWN, "Page Down"}};
  const bool isFunctionKey = key.code >= GLFW_KEY_F1 && key.code <= GLFW_KEY_F12;
  const std::string name = names.contains(key.code) ? names.at(key.code)
                           : isFunctionKey          ? 'F' + std::to_string(key.code - GLFW_KEY_F1 + 1)
                                                    : std::string(1, static_cast<char>(key.code));
  return std::string((key.modifiers & GLFW_MOD_CONTROL) != 0 ? "Ctrl+" : "") +
         ((key.modifiers & GLFW_MOD_SHIFT) != 0 ? "Shift+" : "") + name;
}

}  // namespace

void drawMenus(const std::vector<Action>& actions) {
  for (const char* menu : {"File", "Export", "Edit", "Add", "View", "Contrast", "Time", "Help"}) {
    if (!ImGui::BeginMenu(menu)) continue;
    for (const Action& action : actions) {
      if (!action.menu || std::string_view(action.menu) != menu) continue;
      const std::string keys = action.keys.empty() ? "" : nameOf(action.keys.front());
      if (ImGui::MenuItem(action.label.c_str(), keys.c_str(), action.isChecked, action.isEnabled)) action.run();
    }
    ImGui::EndMenu();
  }
}

void runByKey(const std::vector<Action>& actions, const KeyChange& key) {
  const int modifiers = key.modifiers & (GLFW_MOD_CONTROL | GLFW_MOD_SHIFT | GLFW_MOD_ALT | GLFW_MOD_SUPER);
  const auto isKey = [&](const Action::Key& own) { return own.code == key.key && own.modifiers == modifiers; };
  for (const Action& action : actions) {
    const bool isMeant = key.action == GLFW_PRESS || (key.action == GLFW_REPEAT && action.repeats);
    // `isEnabled` may be out of date, so run the action anyway and let the editor refuse.
    if (isMeant && std::ranges::any_of(action.keys, isKey)) return action.run();
  }
}

std::vector<KeyHelp> helpFor(const std::vector<Action>& actions) {
  std::vector<KeyHelp> rows{{"Drag", "Orbit, or pan an image"},
                            {"Shift or middle drag", "Pan"},
                            {"Wheel, right drag", "Zoom"},
                            {"Click", "Read the position and the value"},
                            {"Drag a knob", "Move or tilt a slice or a clip plane"},
                            {"Ctrl and drag", "Move the selected plane"},
                            {"Wheel in a slice", "Page through them"},
                            {"Ctrl and the wheel", "Zoom the slices"},
                            {"Right drag in a slice", "Set the contrast, as in an image"},
                            {"Double click", "Enlarge a slice"},
                            {"Drop a file", "Open it"}};
  for (const Action& action : actions) {
    const std::string keys = fmt::to_string(fmt::join(std::views::transform(action.keys, nameOf), ", "));
    if (!keys.empty())
      rows.push_back({keys, std::string(action.menu && action.menu == std::string_view("Export") ? "Export: " : "") +
                                action.label.substr(0, std::min(action.label.find(':'), action.label.find("…")))});
  }
  return rows;
}

}  // namespace viewer
