#pragma once

#include <Inventor/sensors/SoNodeSensor.h>
#include <inventor_cuda/toolkit/rendering/Stage.h>
#include <inventor_cuda/toolkit/scene/Edit.h>

#include <chrono>
#include <deque>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>

#include "Toolkit.h"
#include "editing/ColorFitting.h"
#include "editing/FileWatch.h"
#include "editing/SceneIndex.h"
#include "editing/Snapshot.h"
#include "scene/Scene.h"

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

  /// Records a step that has already been applied, and forgets the steps that could be redone.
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
  std::optional<std::size_t> saved_ = 0;  ///< Nothing if undo and redo cannot reach the saved state.
};

/// An open scene, with its view, its selection and its edits.
class Document {
 public:
  /// Without a file it is empty. Throws if the file cannot be opened.
  explicit Document(const Options& options);

  /// The options that would open this document again.
  const Options& options() const { return options_; }
  /// Whether the file is a scene, and not data.
  bool isSceneFile() const { return isSceneFile_; }
  const SceneIndex& scene() const { return *index_; }
  const std::shared_ptr<const Outline>& outline() const { return outline_; }
  const std::vector<SoFieldContainer*>& computing() const { return computing_; }
  const History& history() const { return history_; }
  Stage& stage() { return stage_; }
  const Stage& stage() const { return stage_; }

  /// Null if there is none.
  SoFieldContainer* selected() const { return index_->find(selected_); }
  void select(ObjectId id) { selected_ = id; }
  /// After a reload: takes over the view and, as far as possible, the selection of the earlier document.
  void takeOverFrom(const Document& earlier);

  /// Throws if the object is no longer in the scene, or comes from an included file.
  SoFieldContainer& editable(ObjectId id) const;
  /// If `change` throws, all that it did is undone. `change` may also set the selection.
  void edit(const std::string& label, Gesture gesture, const std::function<void(Edit&)>& change);
  /// Ranges and levels that the user has not set follow the values.
  UsersValues& usersValues() { return usersValues_; }
  void undo();
  void redo();
  /// Call this after a change of structure that is not made through edit().
  void reindex();

  void save(const std::filesystem::path& target);
  /// Whether another program has written the file since it was read or saved, as of the last checkFile().
  bool isBehindFile() const { return isBehindFile_; }
  void checkFile();
  void disregardFile();
  /// The document's own file, and the files that its nodes read.
  std::set<std::filesystem::path> files() const;
  /// Makes the nodes read the file again. If it cannot be read, this throws and the nodes keep their data.
  void reread(const std::filesystem::path& file);

  const std::shared_ptr<const std::vector<SourceView>>& untrustedSources() const { return untrustedSources_; }
  /// Trust lasts through reloads. Throws if the sources differ from `shown`.
  void trust(const std::vector<SourceView>& shown);

  /// Whether the scene has slices or clip planes.
  bool hasPlanes() const { return hasPlanes_; }
  bool followsTime() const;
  bool needsDrawing() const { return needsDrawing_; }
  void draw();
  /// Once an edit has taken longer than this to show, the next one shows a preview first.
  void setPatience(std::chrono::duration<double> patience) { patience_ = patience; }
  bool owesPreview() const { return owesPreview_; }
  bool showsPreview() const { return showsPreview_; }
  /// These two report on shapes that are drawn from bricks: finer bricks are loading, or do not fit the budget.
  bool isSharpening() const { return isSharpening_; }
  bool lacksRoom() const { return lacksRoom_; }
  bool showsCoarseFilters() const { return showsCoarseFilters_; }

 private:
  void afterChange(bool changesStructure);
  void selectFirstShape();

  Options options_;
  FileStamp stamp_;
  bool isBehindFile_ = false;
  Scene scene_;
  bool isSceneFile_;
  std::filesystem::path folder_;  ///< What the names of files in the scene are relative to.
  Stage stage_;
  std::unique_ptr<SceneIndex> index_;
  std::vector<SoFieldContainer*> computing_;
  std::unordered_set<ObjectId> departed_;  ///< Removed objects, which only the history holds.
  std::shared_ptr<const Outline> outline_;
  std::shared_ptr<const std::vector<SourceView>> untrustedSources_;
  UsersValues usersValues_;
  History history_;
  ObjectId selected_ = ObjectId::NONE;
  bool hasPlanes_ = false;
  std::optional<std::chrono::duration<double>> patience_;
  /// The time that the last edit has taken so far. Empty once its full picture is drawn.
  std::optional<std::chrono::duration<double>> workOfEdit_;
  bool isSlow_ = false;
  bool owesPreview_ = false;
  bool showsPreview_ = false;
  bool isSharpening_ = false;
  bool lacksRoom_ = false;
  bool showsCoarseFilters_ = false;
  bool needsDrawing_ = true;
  SoNodeSensor watcher_{[](void* flag, SoSensor* /*sensor*/) { *static_cast<bool*>(flag) = true; }, &needsDrawing_};
};

}  // namespace viewer
