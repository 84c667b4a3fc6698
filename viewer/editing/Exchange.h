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
using Command = std::function<void(Editor&)>;

struct Picture {
  unsigned texture = 0;  ///< 0 until there is one. Its bottom row comes first.
  SbVec2s size{0, 0};
  std::int64_t number = 0;  ///< From 1.
};

struct Report {
  std::shared_ptr<const Snapshot> snapshot = std::make_shared<Snapshot>();
  std::uint64_t commandsDone = 0;  ///< Before that snapshot.
  Picture picture;
  std::string activity;  ///< How far a read has come.
  std::optional<std::chrono::steady_clock::time_point> busySince;
  bool hasEnded = false;
  std::uint64_t version = 0;  ///< Changes when there is something new to show.
};

}  // namespace viewer
