#pragma once

#include <Inventor/nodes/SoSeparator.h>
#include <inventor_cuda/SoCudaPanes.h>
#include <inventor_cuda/toolkit/Messages.h>
#include <inventor_cuda/toolkit/Ref.h>
#include <inventor_cuda/toolkit/rendering/SceneQueries.h>
#include <inventor_cuda/toolkit/rendering/Stage.h>
#include <inventor_cuda/toolkit/views/Layouts.h>

#include <functional>
#include <string>
#include <vector>

#include "Options.h"
#include "Toolkit.h"

namespace viewer {

/// The file of the command line, with its edits made and its time set before anything is computed.
class Scene {
 public:
  /// An empty one.
  Scene();
  /// `addFigures` adds those of the options, which can then be set too.
  explicit Scene(const Options& options, void (*addFigures)(SoSeparator&, const Options&) = nullptr);

  SoSeparator& root() const { return *root_; }
  /// For the camera, if the scene has none.
  const Framing& framing() const { return framing_; }

  /// Whether it was made for a data file.
  bool isData() const { return isData_; }

  /// Every node and engine, those inside fields too, in the order of the file.
  std::vector<SoFieldContainer*> objects() const;

  /// These throw a UsageError that lists the valid names. If objects share a name, the last one is used.
  SoFieldContainer& named(const std::string& name) const;
  SoField& field(const Assignment& target) const;

 private:
  void applyEdits(const Options& options, const std::function<bool(const std::string&)>& isForNode) const;

  bool isData_ = false;
  Framing framing_;
  Ref<SoSeparator> root_;
};

inline void warnIfEmpty(const Stage& stage) {
  if (stage.isEmpty() && !anythingFailed() && !holdsAnywhere(stage.root(), SoCudaPanes::getClassTypeId())) {
    printMessage(
        "warning: nothing shows. An array must have samples, and a shape such as SoCudaHeightField to draw it; "
        "a level or a plane must lie within the data");
  }
}

}  // namespace viewer
