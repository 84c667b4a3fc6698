#pragma once

#include <Inventor/SbMatrix.h>
#include <imgui.h>

#include <deque>

#include "panels/Channel.h"

namespace viewer {

/// Moves the camera and shows the move at once, even while the scene's thread is busy: the last picture moves like a
/// flat card, and the scene's bounding box is drawn where it will be.
class CameraEcho {
 public:
  /// Drags are in the units of Cameras.h.
  void orbit(Channel& channel, const SbVec2f& drag) { moves_.push_back({channel.send(&Editor::orbit, drag), drag}); }
  void pan(Channel& channel, const SbVec2f& drag) {
    moves_.push_back({.ticket = channel.send(&Editor::pan, drag), .shift = drag});
  }
  void zoom(Channel& channel, float factor) {
    moves_.push_back({.ticket = channel.send(&Editor::zoom, factor), .factor = factor});
  }

  /// Draws over the scene's area of the picture, if the picture does not show the latest moves yet.
  void draw(const Channel& channel, const Area& area, const ImVec2& corner, const ImVec2& size);

 private:
  struct Move {
    Channel::Ticket ticket;
    SbVec2f turn{0, 0};
    SbVec2f shift{0, 0};
    float factor = 1;
  };

  SbMatrix motionSince(const CameraView& outlook) const;

  std::deque<Move> moves_;
};

ImTextureID textureOf(const Picture& picture);

}  // namespace viewer
