#pragma once

#include <inventor_cuda/toolkit/scene/Edit.h>

#include <deque>
#include <optional>
#include <string>

#include "Toolkit.h"
#include "editing/Snapshot.h"

namespace viewer {

/// The edits that can be undone and redone, and the place among them where the scene was saved.
class History {
 public:
  struct Step {
    std::string label;
    Gesture gesture;
    Edit edit;
    ObjectId selectedBefore;
    ObjectId selectedAfter;
  };

  /// For a step that has been made. What could be redone is forgotten.
  void add(Step step);

  /// Null if there is none.
  const Step* nextToUndo() const { return done_ > 0 ? &steps_[done_ - 1] : nullptr; }
  const Step* nextToRedo() const { return done_ < steps_.size() ? &steps_[done_] : nullptr; }
  const Step* undo();
  const Step* redo();

  void markSaved() { saved_ = done_; }
  bool isEdited() const { return saved_ != done_; }

 private:
  std::deque<Step> steps_;
  std::size_t done_ = 0;
  std::optional<std::size_t> saved_ = 0;  ///< Nothing once no undoing leads there.
};

}  // namespace viewer
