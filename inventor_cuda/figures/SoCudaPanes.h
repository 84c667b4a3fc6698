#pragma once

#include <Inventor/SbVec3d.h>
#include <Inventor/SbViewportRegion.h>
#include <Inventor/fields/SoSFBool.h>
#include <Inventor/fields/SoSFEnum.h>
#include <Inventor/fields/SoSFNode.h>
#include <inventor_cuda/ArrayView.h>
#include <inventor_cuda/ExactField.h>
#include <inventor_cuda/SceneFileIo.h>

#include <memory>
#include <optional>
#include <vector>

class SoCudaSlice;

/// Three slices through one point, each in a quarter of the viewport. What follows it in the scene is drawn in the
/// fourth quarter, so it belongs before all shapes.
class INVENTOR_CUDA_API SoCudaPanes : public inventor_cuda::SceneFileIo<SoNode> {
  SO_NODE_HEADER(SoCudaPanes);

 public:
  enum Shown { X, Y, Z, ALL };

  static void initClass();
  SoCudaPanes();

  /// An SoCudaSlice, or a group of them and of annotations. The first slice's array gives the planes, and later ones
  /// lie on top. The slices' own fields that choose a plane are ignored.
  SoSFNode layers;
  inventor_cuda::ExactVec3f position;
  inventor_cuda::ExactVec3f center;
  SoSFFloat zoom;
  SoSFEnum shown;
  SoSFBool crosshair;

  struct INVENTOR_CUDA_API Pane {
    /// In the first array's world. The point is in fractions of the pane, from its lower left.
    SbVec3d placeAt(const SbVec2f& point) const;

    int axis = 0;       ///< The world's axis that the pane lies most nearly across.
    int arrayAxis = 0;  ///< The first array's axis that the pane lies across.
    std::int64_t index = 0;
    SbViewportRegion viewport;
    /// Maps the world to -1 … 1 along the pane's width and height, and to the distance from the pane in samples.
    inventor_cuda::Matrix toPane{};
  };
  /// Empty unless `layers` has a slice of an array.
  std::vector<Pane> getPanes(const SbViewportRegion& whole) const;
  /// What is left for the rest of the scene, if anything is.
  std::optional<SbViewportRegion> getSceneViewport(const SbViewportRegion& whole) const;
  /// The slices of `layers` that no switch hides.
  std::vector<SoCudaSlice*> getSlices() const;
  /// The middle of the sample that the planes meet in.
  SbVec3d getPosition() const;
  SbVec3d getCenter() const;

  void GLRender(SoGLRenderAction* action) override;
  void rayPick(SoRayPickAction* action) override;

 protected:
  ~SoCudaPanes() override;

 private:
  struct Drawing;
  std::unique_ptr<Drawing> drawing_;
};
