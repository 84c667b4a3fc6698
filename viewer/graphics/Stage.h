#pragma once

#include <Inventor/SbXfBox3f.h>
#include <Inventor/SoPath.h>
#include <Inventor/nodes/SoCamera.h>
#include <Inventor/nodes/SoDirectionalLight.h>
#include <Inventor/nodes/SoSeparator.h>

#include "Options.h"
#include "graphics/Renderer.h"
#include "scene/Ref.h"

namespace viewer {

/// A scene ready to draw: it gets a camera and a headlight where it has none, and clipping planes that fit.
class Stage {
 public:
  Stage(SoNode& scene, const Options& options);

  SoNode& root() const { return *root_; }
  SoCamera& camera() const { return *camera_; }

  void draw(const SbVec2s& size);

  /// Moves the camera along its line of sight until the whole scene shows.
  void viewAll();

  /// Looks at the whole scene from the positive end of the axis 0, 1 or 2.
  void viewAlong(int axis);

 private:
  SbMatrix cameraParentToWorld() const;

  /// In the coordinates that the camera's position is in.
  SbXfBox3f bounds() const;

  void fitClippingPlanes();
  void aimHeadlight();

  Ref<SoSeparator> root_;
  Ref<SoPath> cameraPath_;
  SoCamera* camera_ = nullptr;
  SoDirectionalLight* headlight_ = nullptr;
  SbVec2s size_;
  SbColor background_;
  Renderer renderer_;
};

}  // namespace viewer
