#pragma once

#include <Inventor/SbXfBox3f.h>
#include <Inventor/SoPath.h>
#include <Inventor/nodes/SoCamera.h>
#include <Inventor/nodes/SoComplexity.h>
#include <Inventor/nodes/SoMatrixTransform.h>
#include <Inventor/nodes/SoSeparator.h>
#include <Inventor/nodes/SoSwitch.h>
#include <inventor_cuda/SoCudaRenderer.h>
#include <inventor_cuda/toolkit/Ref.h>
#include <inventor_cuda/toolkit/rendering/Cameras.h>
#include <inventor_cuda/toolkit/rendering/Renderer.h>
#include <inventor_cuda/toolkit/views/Layouts.h>

#include <optional>

namespace inventor_cuda::toolkit {

/// A scene ready to draw: it gets a camera and a headlight where it has none, and clipping planes that fit.
class Stage {
 public:
  /// `framing` applies only if the stage adds a camera.
  Stage(SoNode& scene, const PictureOptions& options, Framing framing);

  SoNode& root() const { return *root_; }
  SoCamera& camera() const { return *camera_; }

  /// Whether the camera is the stage's, and not in the scene.
  bool ownsCamera() const { return ownCamera_->getNumChildren() > 0; }
  /// The camera and the placement transform, if the stage has added them.
  const SoGroup& ownView() const { return *ownCamera_; }
  /// From the scene's coordinates to the world.
  const SbMatrix& placement() const { return placement_->matrix.getValue(); }
  /// Call this after nodes have been added or removed.
  void adaptToScene();

  const SbVec2s& size() const { return size_; }
  void resize(const SbVec2s& size) { size_ = size; }
  /// Both are in world coordinates.
  SbViewVolume viewVolume() const;
  SbXfBox3f worldBounds() const;

  /// The axis to orbit about.
  const SbVec3f& vertical() const { return vertical_; }
  bool isEmpty() const { return worldBounds().isEmpty(); }

  /// Sets the clipping planes, as draw() does. A pick needs them too.
  void fitToScene();
  void draw(const SbVec2s& size) { draw(size, background_); }
  void draw(const SbVec2s& size, const SbColor& background);
  /// For a still picture: draws a second time if VRML textures were loaded only after the first.
  void drawComplete(const SbVec2s& size);
  /// isEmpty() as of the last draw(), without a traversal.
  bool wasEmpty() const { return wasEmpty_; }
  /// The scene's box as of the last draw(), in the coordinates that the camera's position is in.
  const SbXfBox3f& drawnBounds() const { return drawnBounds_; }

  /// Draws volumes and terrain coarser if full frames are too slow for dragging, until it is called with false.
  void setInteractive(bool isInteractive);
  /// Whether setInteractive() has made the pictures coarser.
  bool isInteractive() const;

  /// Moves the camera along its line of sight until the whole scene shows.
  void viewAll();

  /// Looks at the whole scene from the positive end of the axis 0, 1 or 2.
  void viewAlong(int axis);
  /// Takes the camera round the vertical, towards its right.
  void turn(double degrees);
  /// Goes back to the first view.
  void viewHome();
  /// Copies the view of `earlier`. A camera that the user has not moved is not copied if this scene has its own, or if
  /// the earlier scene was empty.
  void keepViewOf(const Stage& earlier);
  /// Frames the scene again, unless the camera is the scene's own or the user has moved it.
  void reframe();

  /// Swaps the camera for one of the other kind, which shows as much at the focal distance.
  void setOrthographic(bool wantsOrthographic);

 private:
  void frame();
  void place(const SbMatrix& placement);
  void takeViewOf(const SoCamera& other);
  /// Returns whether the scene has a VRML viewpoint.
  bool adoptViewpoint();
  PictureRoom room() const;

  /// In the coordinates that the camera's position is in.
  SbXfBox3f bounds() const;

  Ref<SoSeparator> root_;
  SoNode* scene_;
  SoGroup* ownCamera_;
  Ref<SoMatrixTransform> placement_{new SoMatrixTransform};
  SoSwitch* headlightSwitch_;
  SoComplexity* complexity_;
  Ref<SoPath> cameraPath_;
  Ref<SoCamera> camera_;
  Ref<SoCamera> swappedOut_;  ///< The camera that setOrthographic() replaced, with its angle and its engines.
  Ref<SoCamera> home_;
  SbVec3f vertical_;
  bool hasOwnShapes_ = false;
  bool hasDelayedTextures_ = false;
  bool hasAxes_ = false;
  bool willTurn_;
  bool wasEmpty_ = false;
  SbXfBox3f drawnBounds_;
  double fullFrameSeconds_ = 0;
  SbVec2s size_;
  SbColor background_;
  Framing framing_;
  std::optional<int> firstAxis_;
  Renderer renderer_;
};

}  // namespace inventor_cuda::toolkit
