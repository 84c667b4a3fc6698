#pragma once

#include <functional>
#include <string>
#include <vector>

#include "panels/Questions.h"
#include "window/Input.h"

namespace viewer {

/// Something that the user can ask for. The menus, the keys and their list on F1 all come from these.
struct Action {
  struct Key {
    int code;
    int modifiers = 0;
  };

  const char* menu;  ///< Null for an action that has only keys.
  std::string label;
  std::vector<Key> keys;
  std::function<void()> run;
  bool isEnabled = true;
  bool isChecked = false;
  bool repeats = false;  ///< While its key is held.
};

/// Call this inside a menu bar.
void drawMenus(const std::vector<Action>& actions);
void runByKey(const std::vector<Action>& actions, const KeyChange& key);
/// The help also lists what the mouse does.
std::vector<KeyHelp> helpFor(const std::vector<Action>& actions);

}  // namespace viewer
