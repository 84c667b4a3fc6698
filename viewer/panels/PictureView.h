#pragma once

#include <imgui.h>

#include "panels/Channel.h"

namespace viewer {

/// The picture, and what the pointer does in it: it moves the camera, reads values, and drags planes.
class PictureView {
 public:
  /// Fills the rest of the window. Planes have handles only if `hasHandles`.
  void draw(Channel& channel, bool hasHandles);
  /// In pixels, as of the last draw().
  const SbVec2s& size() const { return size_; }

 private:
  enum class Drag { ORBIT, PAN, ZOOM, PUSH, TILT };
  struct Grip {
    Drag drag = Drag::ORBIT;
    ObjectId plane = ObjectId::NONE;
  };

  ImVec2 toPixels(const SbVec2f& place) const;
  SbVec2f toFractions(const ImVec2& distance) const;
  Grip gripUnderPointer(const Channel& channel, bool hasHandles) const;
  void followPointer(Channel& channel, bool hasHandles);
  void drag(Channel& channel, const ImVec2& total);
  void drawPicture(const Picture& picture) const;
  void drawHandles(const Channel& channel, bool isHovered) const;
  void drawProbe(const ProbeView& probe) const;

  ImVec2 corner_;
  ImVec2 extent_{1, 1};
  SbVec2s size_{0, 0};
  Grip grip_;
  ImVec2 pressedAt_;
  std::optional<ImVec2> dragged_;  ///< Nothing while it may still be a click.
  bool mayClick_ = false;
};

}  // namespace viewer
