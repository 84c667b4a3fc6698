#pragma once

#include <Inventor/SbVec2s.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "editing/Snapshot.h"

/// What passes between the window's thread and the scene's.
namespace viewer {

class Editor;

struct Command {
  enum class Kind {
    OTHER,
    EDIT,    ///< It makes the work for the picture before it pointless.
    CHANGE,  ///< An edit of values, whose own work a later edit makes pointless too.
    STOP,    ///< It ends all work until the next edit.
  };

  std::function<void(Editor&)> run;
  Kind kind = Kind::OTHER;
};

struct Picture {
  unsigned texture = 0;  ///< 0 until there is one. Its bottom row comes first.
  SbVec2s size{0, 0};
  std::int64_t number = 0;  ///< From 1.
  std::uint64_t commandsDone = 0;
  Outlook outlook;
};

struct Report {
  std::shared_ptr<const Snapshot> snapshot = std::make_shared<Snapshot>();
  std::uint64_t commandsDone = 0;  ///< Before that snapshot.
  Picture picture;
  std::string activity;  ///< How far long work has come.
  bool isStopped = false;
  std::optional<std::chrono::steady_clock::time_point> busySince;
  bool hasEnded = false;
  std::uint64_t version = 0;  ///< Changes when there is something new to show.
};

}  // namespace viewer
