#pragma once

#include <imgui.h>

#include "panels/CameraEcho.h"

namespace viewer {

/// The picture, and what the pointer does in it: moving the camera and the panes, reading values, and dragging planes
/// and rulers.
class PictureView {
 public:
  /// Fills the rest of the window. Planes have handles only if `hasHandles`.
  void draw(Channel& channel, bool hasHandles);
  /// In pixels, as of the last draw().
  const SbVec2s& size() const { return size_; }

  bool drawsRuler = false;  ///< Whether the next drag draws a ruler.

 private:
  enum class Drag { ORBIT, PAN, ZOOM, PUSH, TILT, CROSSHAIR, WINDOW, RULER };
  struct Grip {
    Drag drag = Drag::ORBIT;
    ObjectId plane = ObjectId::NONE;
  };

  ImVec2 toPixels(const Area& area, const SbVec2f& place) const;
  Spot spotIn(const Area& area, const ImVec2& pixel) const;
  std::optional<Area> areaUnderPointer(const Snapshot& scene) const;
  Grip gripUnderPointer(const Channel& channel, const Area& area, bool hasHandles) const;
  void turnWheel(Channel& channel, const Area& area);
  void press(Channel& channel, const Area& area, bool hasHandles);
  void followPointer(Channel& channel, bool hasHandles);
  static void explain(const Grip& grip);
  void drag(Channel& channel, const ImVec2& total);
  void drawPicture(const Picture& picture) const;
  void drawHandles(const Channel& channel, const Area& area, bool isHovered) const;
  void drawProbe(const ProbeView& probe, const Area& area) const;

  ImVec2 corner_;
  ImVec2 extent_{1, 1};
  SbVec2s size_{0, 0};
  CameraEcho camera_;
  std::optional<Spot> hovered_;
  float notches_ = 0;  ///< Wheel movement that is not yet enough for a page.
  Area heldArea_;
  Grip grip_;
  ImVec2 pressedAt_;
  std::optional<ImVec2> dragged_;  ///< Nothing while the press may still be a click.
  bool mayClick_ = false;
};

}  // namespace viewer
