#pragma once

#include <Inventor/SbMatrix.h>
#include <Inventor/SbPlane.h>
#include <Inventor/SbViewVolume.h>
#include <Inventor/nodes/SoNode.h>
#include <inventor_cuda/toolkit/rendering/Stage.h>

#include <array>
#include <optional>
#include <vector>

#include "Toolkit.h"
#include "editing/Snapshot.h"

namespace viewer {

/// In fractions of the picture, from its top left. Nothing for a point behind the eye.
std::optional<SbVec2f> placeOnScreen(const SbViewVolume& view, const SbVec3f& world);

/// A slice or a clip plane as it was seen at one moment. Drags are relative to that state.
class Plane {
 public:
  /// The planes that are visible and can move.
  static std::vector<Plane> allOn(const Stage& stage);

  ObjectId id() const { return id_; }
  /// Nothing if it is behind the eye.
  std::optional<PlaneHandle> handle() const;

  /// A drag is in fractions of the picture.
  FieldEdit pushed(const SbVec2f& drag) const;
  FieldEdit tilted(const SbVec2f& drag) const;
  /// A step is one sample, or a hundredth of the plane's travel.
  FieldEdit stepped(int steps) const;

 private:
  Plane(SoNode& node, const SbViewVolume& view, const SbMatrix& toWorld);
  /// Returns whether it can move.
  bool takeSlice(SoNode& node);
  void takePlane(const SbPlane& plane);
  SbVec3f inWorld(const SbVec3f& point) const;
  SbVec3f centre() const;
  SbVec3f tip() const;
  FieldEdit movedTo(float position) const;

  ObjectId id_;
  SbViewVolume view_;
  SbMatrix toWorld_;  ///< All that follows is in the node's coordinates.
  std::array<SbVec3f, 8> corners_;
  SbPlane plane_;
  std::vector<SbVec3f> outline_;

  /// The position is an index, or the plane's distance. Adding 1 to it moves the plane by `stride_`.
  bool goesByIndex_ = false;
  float position_ = 0;
  float first_ = 0;
  float last_ = 0;
  SbVec3f stride_;
};

}  // namespace viewer
