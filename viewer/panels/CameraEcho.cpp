#include "panels/CameraEcho.h"

#include <Inventor/SbRotation.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numbers>

#include "panels/Widgets.h"

namespace viewer {

ImTextureID textureOf(const Picture& picture) { return std::bit_cast<ImTextureID>(std::uintptr_t{picture.texture}); }

SbMatrix CameraEcho::motionSince(const CameraView& outlook) const {
  SbMatrix motion = SbMatrix::identity();
  for (const Move& move : moves_) {
    SbVec3f vertical;
    motion.multDirMatrix(outlook.vertical, vertical);
    const SbVec2f angles = move.turn * std::numbers::pi_v<float>;
    SbMatrix step;
    step.setTransform(
        {move.shift[0], move.shift[1], 0},
        SbRotation(vertical, vertical[1] < 0 ? -angles[0] : angles[0]) * SbRotation({1, 0, 0}, -angles[1]),
        {move.factor, move.factor, move.factor});
    motion *= step;
  }
  return motion;
}

void CameraEcho::draw(const Channel& channel, const Area& area, const ImVec2& corner, const ImVec2& size) {
  const Report& report = channel.report();
  const Channel::Ticket shown = report.busySince ? report.picture.commandsDone : report.commandsDone;
  while (!moves_.empty() && moves_.front().ticket <= shown) moves_.pop_front();
  if (moves_.empty()) return;

  const CameraView& outlook = report.picture.outlook;
  const SbMatrix motion = motionSince(outlook);
  const float side = std::min(size.x, size.y);
  const auto pixelOf = [&](SbVec3f point, float eyeDistance) {
    motion.multVecMatrix(SbVec3f(point), point);
    const float scale = side / std::max(1 - point[2] / eyeDistance, 0.01F);
    return corner + ImVec2(size.x / 2 + point[0] * scale, size.y / 2 - point[1] * scale);
  };
  std::array<ImVec2, 4> places;
  std::array<ImVec2, 4> texels;
  for (int index = 0; const SbVec2f part : {SbVec2f(0, 0), SbVec2f(1, 0), SbVec2f(1, 1), SbVec2f(0, 1)}) {
    places[index] = pixelOf({(part[0] - 0.5F) * size.x / side, (0.5F - part[1]) * size.y / side, 0}, INFINITY);
    texels[index++] = {area.corner[0] + part[0] * area.size[0], 1 - area.corner[1] - part[1] * area.size[1]};
  }
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.PushClipRect(corner, corner + size, true);
  if (report.picture.texture != 0) {
    list.AddRectFilled(corner, corner + size,
                       ImColor(outlook.background[0], outlook.background[1], outlook.background[2]));
    list.AddImageQuad(textureOf(report.picture), places[0], places[1], places[2], places[3], texels[0], texels[1],
                      texels[2], texels[3]);
  }
  const bool isLate =
      report.busySince && std::chrono::steady_clock::now() - *report.busySince > std::chrono::milliseconds(250);
  for (std::size_t from = 0; isLate && from < outlook.corners.size(); ++from) {
    for (const std::size_t bit : {1, 2, 4}) {
      if ((from & bit) == 0)
        list.AddLine(pixelOf(outlook.corners[from], outlook.eyeDistance),
                     pixelOf(outlook.corners[from | bit], outlook.eyeDistance), accentColor, ems(0.1F));
    }
  }
  list.PopClipRect();
}

}  // namespace viewer
