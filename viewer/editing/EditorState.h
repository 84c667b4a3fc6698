#pragma once

#include <inventor_cuda/SoCudaIterate.h>
#include <inventor_cuda/SoCudaPanes.h>
#include <inventor_cuda/toolkit/Messages.h>
#include <inventor_cuda/toolkit/scene/Clock.h>
#include <inventor_cuda/toolkit/views/Distribution.h>

#include "Toolkit.h"
#include "editing/Anchors.h"
#include "editing/ArrayStudy.h"
#include "editing/Document.h"
#include "editing/Editor.h"
#include "editing/FileWatch.h"
#include "editing/Inspecting.h"
#include "editing/Layers.h"
#include "editing/Planes.h"
#include "editing/Probe.h"
#include "scene/Series.h"

namespace viewer {

inline void setPlace(inventor_cuda::ExactVec3f& field, const SbVec3d& place) {
  field.setExact({place[0], place[1], place[2]});
}

inline SbVec3d placeInPane(const SoCudaPanes::Pane& pane, const SbVec2f& fromTop) {
  return pane.placeAt({fromTop[0], 1 - fromTop[1]});
}

struct Editor::State {
  /// State that is reset for each scene.
  struct OfScene {
    FieldPages pages;
    ArrayStudy study;
    std::vector<Plane> planes;  ///< As of the last picture.
    std::optional<std::pair<Gesture, Plane>> draggedPlane;
    std::optional<Probe> probe;
    std::map<ObjectId, std::vector<SoSFNode*>> usesBeforeBypass;
    ObjectId playedSimulation = ObjectId::NONE;
    bool hasPlayedAStep = false;

    /// What follows is as of the last survey().
    SbUniqueId surveyed = 0;
    std::vector<Anchor> anchors;
    KnownLayouts layouts;
    Series series;
    std::shared_ptr<const Table> table;
    std::shared_ptr<const Table> profile;
    std::pair<SbUniqueId, SbUniqueId> measured;  ///< The node ids behind `table` and `profile`.
    std::optional<double> pickedLabel;
    std::optional<Spot> pointer;
    bool owesReadout = false;
    std::string readout;
    std::vector<Area> areas{{}};
    std::optional<SbVec3f> crosshair;

    std::pair<Gesture, Range> draggedWindow;
    std::pair<Gesture, ObjectId> draggedRuler;
    std::optional<std::chrono::steady_clock::time_point> nextFrameAt;  ///< While a series plays.
    bool readsAhead = false;
    double furthestTime = 0;
    bool hasChangedOnDisk = false;
  };

  void tell(Notice::Kind kind, std::string text) { notice = {notice.serial + 1, kind, std::move(text)}; }
  void tellOfWarnings();
  /// Replaces the document, unless the file cannot be opened.
  void load(const Options& options, bool isReload);
  /// Checks the file only after a watch event, since a slow file system must not delay each frame.
  void checkFileOnNews();
  /// As Document::edit().
  void edit(const std::string& label, Gesture gesture, const std::function<void(Edit&)>& change);
  void afterEdit();

  /// If the scene has changed, finds the visible arrays and the files with frames. Returns whether it has changed.
  bool survey();
  /// Returns whether there is anything new.
  bool updateMeasures();
  /// Null unless the panes are visible.
  SoCudaPanes* panes() const;
  std::optional<SoCudaPanes::Pane> paneAcross(int axis) const;
  /// The shape and colour map whose range is the contrast window of the panes or of an image.
  Subject windowed() const;
  void setWindow(double level, double width, Gesture gesture);
  bool isFlat() const;
  /// Selects the row of the object at a place in the world of the labels.
  void pickObjectAt(const SbVec3d& place);
  std::optional<Timeline> timeline() const;
  /// The first iteration that no clock drives, or null.
  SoCudaIterate* freeSimulation() const;

  Subject subject() const;
  /// Throws if the selection has no array.
  SoCudaNode& selectedArray() const;

  MessageLog messages;
  FileWatch watch;
  std::unique_ptr<Document> document;
  OfScene current;
  RunningClock clock{0};
  Notice notice;
  int opening = 0;
  float framesPerSecond = 10;
  bool isInteractive = false;
  bool isResized = false;
  bool isStudying = true;
  std::optional<double> patienceSeconds;
  std::optional<double> frameMilliseconds;
};

}  // namespace viewer
