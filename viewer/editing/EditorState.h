#pragma once

#include "Messages.h"
#include "editing/ArrayStudy.h"
#include "editing/Document.h"
#include "editing/Editor.h"
#include "editing/FileWatch.h"
#include "editing/Inspecting.h"
#include "editing/Planes.h"
#include "editing/Probe.h"
#include "scene/Clock.h"

namespace viewer {

struct Editor::State {
  /// What starts anew with each scene.
  struct OfScene {
    FieldPages pages;
    ArrayStudy study;
    std::vector<Plane> planes;  ///< As of the last picture.
    std::optional<std::pair<Gesture, Plane>> draggedPlane;
    std::optional<Probe> probe;
    std::map<ObjectId, std::vector<SoSFNode*>> usesBeforeBypass;
    ObjectId playedSimulation = ObjectId::NONE;
    bool hasPlayedAStep = false;
    bool hasChangedOnDisk = false;
  };

  void tell(Notice::Kind kind, std::string text) { notice = {notice.serial + 1, kind, std::move(text)}; }
  void tellOfWarnings();
  /// Replaces the document, unless the file cannot be opened.
  void load(const Options& options, bool isReload);
  /// A slow file system must not hold up each frame.
  void checkFileOnNews();
  /// As Document::edit().
  void edit(const std::string& label, Gesture gesture, const std::function<void(Edit&)>& change);
  void afterEdit();

  Subject subject() const;
  /// Throws if the selection has none.
  SoCudaNode& selectedArray() const;

  MessageLog messages;
  FileWatch watch;
  std::unique_ptr<Document> document;
  OfScene current;
  RunningClock clock{0};
  Notice notice;
  int opening = 0;
  bool isHurried = false;
  bool isResized = false;
  bool isStudying = true;
  std::optional<double> patienceSeconds;
  std::optional<double> frameMilliseconds;
};

}  // namespace viewer
