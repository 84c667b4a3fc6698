#pragma once

#include <Inventor/SbXfBox3f.h>
#include <Inventor/SoPath.h>
#include <Inventor/nodes/SoCamera.h>
#include <Inventor/nodes/SoComplexity.h>
#include <Inventor/nodes/SoDirectionalLight.h>
#include <Inventor/nodes/SoSeparator.h>

#include "Options.h"
#include "graphics/Renderer.h"
#include "scene/Framing.h"
#include "scene/Ref.h"

namespace viewer {

/// A scene ready to draw: it gets a camera and a headlight where it has none, and clipping planes that fit.
class Stage {
 public:
  /// `framing` is for a camera that it adds.
  Stage(SoNode& scene, const Options& options, const Framing& framing);

  SoNode& root() const { return *root_; }
  SoCamera& camera() const { return *camera_; }

  /// The axis to orbit about.
  const SbVec3f& vertical() const { return vertical_; }
  bool isEmpty() const { return bounds().isEmpty(); }

  void draw(const SbVec2s& size);

  /// Makes volumes coarser if full frames are too slow to follow a hand. That lasts until it is called with false.
  void setHurried(bool isHurried);

  /// Moves the camera along its line of sight until the whole scene shows.
  void viewAll();

  /// Looks at the whole scene from the positive end of the axis 0, 1 or 2.
  void viewAlong(int axis);
  /// Goes back to the first view.
  void viewHome();
  /// If the user has moved that stage's camera, and it is of the same kind.
  void keepViewOf(const Stage& earlier);

 private:
  /// Returns whether the scene has a VRML viewpoint.
  bool adoptViewpoint(SoNode& scene);
  SbMatrix cameraParentToWorld() const;

  /// In the coordinates that the camera's position is in.
  SbXfBox3f bounds() const;

  /// `offsets` lead from the centre to what must show, along the camera's axes.
  void viewAround(const SbVec3f& centre, const std::vector<SbVec3f>& offsets);
  void focusOn(std::vector<SbVec3f> points);

  void fitClippingPlanes();
  void aimHeadlight();

  Ref<SoSeparator> root_;
  Ref<SoPath> cameraPath_;
  SoCamera* camera_ = nullptr;
  Ref<SoNode> home_;
  SbVec3f vertical_;
  SoDirectionalLight* headlight_ = nullptr;
  SoComplexity* complexity_ = nullptr;  ///< Only a scene with a volume has one.
  double fullFrameSeconds_ = 0;
  SbVec2s size_;
  SbColor background_;
  bool hasLegend_;
  Renderer renderer_;
};

}  // namespace viewer
