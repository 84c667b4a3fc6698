#pragma once

#include <Inventor/SbVec2f.h>

#include <string>
#include <variant>

/// What the user does to the window. The codes are GLFW's.
namespace viewer {

struct PointerMove {
  SbVec2f place;  ///< From the top left, in the window's units.
};

struct PointerLeave {};

struct ButtonChange {
  int button;
  bool isDown;
};

struct Scroll {
  SbVec2f notches;
};

struct KeyChange {
  int key;  ///< For a letter or a sign, the one that the user's layout has there.
  int action;
  int modifiers;
};

struct Typing {
  unsigned character;
};

struct FocusChange {
  bool hasFocus;
};

struct Drop {
  std::string path;
};

struct CloseRequest {};

/// The window has been uncovered, or has another size.
struct Exposure {};

using Input = std::variant<PointerMove, PointerLeave, ButtonChange, Scroll, KeyChange, Typing, FocusChange, Drop,
                           CloseRequest, Exposure>;

}  // namespace viewer
