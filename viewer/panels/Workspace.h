#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "panels/Actions.h"
#include "panels/Bars.h"
#include "panels/Inspector.h"
#include "panels/LayerPanel.h"
#include "panels/PictureView.h"
#include "panels/TablePanel.h"
#include "panels/TreePanel.h"

namespace viewer {

/// All that is in the window. It turns the editor's reports and the user's input into commands for the editor.
class Workspace {
 public:
  static std::string titleFor(const std::string& path, bool isEdited);

  /// `path` is the file that is being opened.
  explicit Workspace(std::string path) : firstPath_(std::move(path)) {}

  /// Within a frame of ImGui.
  std::vector<Command> draw(const Report& report, const std::vector<Input>& input);

  std::string title() const;
  float zoom() const { return zoom_; }
  const SbVec2s& pictureSize() const { return picture_.size(); }
  /// Whether the last frame changed the layout, which ImGui needs more frames to finish.
  bool isSettling() const { return isSettling_; }
  /// False while the keyboard focus is moving, since what is typed then would be lost.
  bool takesInput() const { return framesUntilFocus_ == 0 && !afterTyping_; }
  /// Whether this report would change the status line's text about the editor's work.
  bool showsOtherWork(const Report& report) const;
  bool hasQuit() const { return hasQuit_; }
  bool isWriting() const { return !channel_.isDone(lastWrite_); }

 private:
  // In WorkspaceActions.cpp.
  std::vector<Action> actions();
  std::vector<Action> fileActions();
  std::vector<Action> editActions();
  std::vector<Action> viewActions();
  std::vector<Action> measureActions();
  std::vector<Action> exportActions();
  void exportTable();
  void exportProfile();
  void moveSelection(int rows);
  /// Runs the action, but asks first if it would lose edits.
  void leave(std::function<void()> action);
  void open(const std::string& path);
  void save(bool asksForName);
  void askToWrite(const std::string& title, const std::string& name, std::vector<std::string> endings,
                  void (Editor::*write)(const std::string&));
  std::filesystem::path folder() const;

  bool showsNotice() const;
  bool showsTree() const { return wantsTree_ || channel_.scene().layers.empty(); }
  bool showsTable() const { return channel_.scene().table && channel_.scene().table->id != closedTable_; }
  void takeKey(const KeyChange& key, const std::vector<Action>& actions);
  void take(const Input& input, const std::vector<Action>& actions);
  void drawMenuBar(const std::vector<Action>& actions);
  void drawSidePanel(const std::vector<Action>& actions);
  void drawLists(const ImVec2& room);
  /// Returns its height.
  float drawTable(const ImVec2& corner, const ImVec2& room);
  void drawBanners();
  void drawDialog();
  /// Tells the editor what it needs to know of the panels' state.
  void reportState(bool showsPanels);

  Channel channel_;
  LayerPanel layers_;
  TreePanel tree_;
  TablePanel table_;
  TimeBar timeBar_;
  Inspector inspector_;
  PictureView picture_;
  std::vector<std::unique_ptr<Dialog>> dialogs_;  ///< The last one shows.

  std::string firstPath_;
  std::optional<bool> wantsPanels_;  ///< If unset, the panels show if the window has room.
  bool showsPanels_ = true;
  float zoom_ = 1;
  float panelEms_ = 22;
  std::optional<float> treeEms_;
  float tableEms_ = 12;
  bool wantsTree_ = false;
  ObjectId closedTable_ = ObjectId::NONE;

  std::optional<Input> afterTyping_;  ///< Input that waits a frame, so that a text field can apply its text.
  int framesUntilFocus_ = 0;
  int askedTrustOf_ = 0;
  int dismissedNotice_ = 0;
  bool isTyping_ = false;
  bool hasPopup_ = false;
  bool isInteractive_ = false;
  bool isSettling_ = false;
  bool hasQuit_ = false;
  std::string work_;
  Channel::Ticket lastWrite_ = 0;
};

}  // namespace viewer
