#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "editing/Editor.h"
#include "editing/Exchange.h"

namespace viewer {

/// Carries commands from the panels to the editor, and reports back. The editor may be many frames behind.
class Channel {
 public:
  /// Counts the commands, from 1.
  using Ticket = std::uint64_t;

  /// `continuesGesture` is true while the user holds a widget.
  void beginFrame(const Report& report, bool continuesGesture) {
    report_ = report;
    if (!continuesGesture) ++gesture_;
  }
  std::vector<Command> endFrame() { return std::exchange(commands_, {}); }

  const Report& report() const { return report_; }
  const Snapshot& scene() const { return *report_.snapshot; }
  Gesture gesture() const { return Gesture{gesture_}; }

  /// Calls the editor's method in the editor's thread, with copies of the arguments.
  template <class Method, class... Arguments>
  Ticket send(Method method, const Arguments&... arguments) {
    commands_.push_back({[=](Editor& editor) { (editor.*method)(arguments...); }});
    return ++sent_;
  }
  /// Like send(), for a method that changes the scene.
  template <class... Arguments>
  Ticket edit(const Arguments&... arguments) {
    lastEdit_ = send(arguments...);
    commands_.back().kind = Command::Kind::EDIT;
    return lastEdit_;
  }
  Ticket change(ObjectId id, const std::vector<FieldEdit>& changes) {
    edit(&Editor::change, id, changes, gesture());
    commands_.back().kind = Command::Kind::CHANGE;
    return lastEdit_;
  }
  /// Like send(), but cancels the work for the previous file.
  template <class Method>
  void open(Method method, const std::string& path) {
    send(method, path);
    commands_.back().kind = Command::Kind::EDIT;
  }
  void stopWork() {
    commands_.push_back({[](Editor& /*editor*/) {}, Command::Kind::STOP});
    ++sent_;
  }

  /// Whether scene() already shows the command's effect.
  bool isDone(Ticket ticket) const { return report_.commandsDone >= ticket; }
  bool mayBeEdited() const { return scene().isEdited || !isDone(lastEdit_); }

  void select(ObjectId id) { wish_ = {id, send(&Editor::select, id)}; }
  /// Includes a selection that the editor has not handled yet.
  ObjectId selected() const {
    if (!isDone(wish_.second)) return wish_.first;
    const std::optional<Inspection>& selection = scene().selection;
    return selection ? selection->id : ObjectId::NONE;
  }

 private:
  Report report_;
  std::vector<Command> commands_;
  Ticket sent_ = 0;
  Ticket lastEdit_ = 0;
  std::pair<ObjectId, Ticket> wish_;
  std::uint64_t gesture_ = 1;
};

}  // namespace viewer
