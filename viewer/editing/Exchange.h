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
    EDIT,    ///< Cancels the drawing of the previous picture.
    CHANGE,  ///< An edit of values. A later edit also cancels this command's own work.
    STOP,    ///< Stops all work until the next edit.
  };

  std::function<void(Editor&)> run;
  Kind kind = Kind::OTHER;
};

struct Picture {
  unsigned texture = 0;  ///< 0 before the first picture. The bottom row comes first.
  SbVec2s size{0, 0};
  std::int64_t number = 0;  ///< From 1.
  std::uint64_t commandsDone = 0;
  CameraView outlook;
};

struct Report {
  std::shared_ptr<const Snapshot> snapshot = std::make_shared<Snapshot>();
  std::uint64_t commandsDone = 0;  ///< The count of commands that the snapshot reflects.
  Picture picture;
  std::string activity;  ///< The progress of long work.
  bool isStopped = false;
  std::optional<std::chrono::steady_clock::time_point> busySince;
  bool hasEnded = false;
  std::uint64_t version = 0;  ///< Changes when there is something new to show.
};

}  // namespace viewer
