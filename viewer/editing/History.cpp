#include "editing/History.h"

#include <utility>

namespace viewer {

void History::add(Step step) {
  const Step* last = nextToRedo() ? nullptr : nextToUndo();
  if (last && isEdited() && step.gesture != Gesture::NONE && step.gesture == last->gesture && step.label == last->label)
    return steps_.back().edit.absorb(std::move(step.edit));

  while (steps_.size() > done_) steps_.pop_back();
  if (saved_ > done_) saved_.reset();
  steps_.push_back(std::move(step));
  ++done_;

  constexpr std::size_t mostSteps = 1000;
  if (steps_.size() <= mostSteps) return;
  steps_.pop_front();
  --done_;
  saved_ = saved_ && *saved_ > 0 ? std::optional(*saved_ - 1) : std::nullopt;
}

const History::Step* History::undo() {
  if (!nextToUndo()) return nullptr;
  steps_[--done_].edit.toggle();
  return nextToRedo();
}

const History::Step* History::redo() {
  if (!nextToRedo()) return nullptr;
  steps_[done_++].edit.toggle();
  return nextToUndo();
}

}  // namespace viewer
