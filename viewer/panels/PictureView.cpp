#include "panels/PictureView.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "panels/Widgets.h"

namespace viewer {
namespace {

float lengthOf(const ImVec2& way) { return std::hypot(way.x, way.y); }

void drawKnob(const ImVec2& middle, ImU32 color, float radius) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddCircleFilled(middle, radius + ems(0.1F), IM_COL32(0, 0, 0, 200));
  list.AddCircleFilled(middle, radius, color);
}

}  // namespace

ImVec2 PictureView::toPixels(const SbVec2f& place) const {
  return corner_ + ImVec2(place[0] * extent_.x, place[1] * extent_.y);
}

SbVec2f PictureView::toFractions(const ImVec2& distance) const {
  return {distance.x / extent_.x, distance.y / extent_.y};
}

PictureView::Grip PictureView::gripUnderPointer(const Channel& channel, bool hasHandles) const {
  const ImGuiIO& io = ImGui::GetIO();
  if (ImGui::IsMouseDown(ImGuiMouseButton_Right)) return {Drag::ZOOM};
  if (ImGui::IsMouseDown(ImGuiMouseButton_Middle) || io.KeyShift) return {Drag::PAN};
  const std::vector<PlaneHandle>& planes = channel.scene().planes;
  const auto isUnder = [&](const SbVec2f& place) {
    return hasHandles && lengthOf(toPixels(place) - io.MousePos) < ems(0.8F);
  };
  for (const PlaneHandle& plane : planes) {
    if (isUnder(plane.knob)) return {Drag::PUSH, plane.id};
    if (plane.id == channel.selected() && isUnder(plane.tip)) return {Drag::TILT, plane.id};
  }
  if (!io.KeyCtrl || planes.empty()) return {};
  const auto selected = std::ranges::find(planes, channel.selected(), &PlaneHandle::id);
  return {Drag::PUSH, (selected == planes.end() ? planes.front() : *selected).id};
}

void PictureView::drag(Channel& channel, const ImVec2& total) {
  const ImVec2 step = total - dragged_.value_or(ImVec2());
  dragged_ = total;
  if (lengthOf(step) == 0) return;
  const SbVec2f distance = SbVec2f(step.x, -step.y) / std::min(extent_.x, extent_.y);
  constexpr float zoomOverThePicture = 20;
  switch (grip_.drag) {
    case Drag::ORBIT: channel.send(&Editor::orbit, distance); break;
    case Drag::PAN: channel.send(&Editor::pan, distance); break;
    case Drag::ZOOM: channel.send(&Editor::zoom, std::pow(zoomOverThePicture, distance[1])); break;
    default:
      channel.edit(&Editor::dragPlane, grip_.plane, grip_.drag == Drag::TILT, toFractions(total), channel.gesture());
  }
}

void PictureView::followPointer(Channel& channel, bool hasHandles) {
  const ImGuiIO& io = ImGui::GetIO();
  constexpr float zoomPerNotch = 1.15F;
  if (ImGui::IsItemHovered() && io.MouseWheel != 0) channel.send(&Editor::zoom, std::pow(zoomPerNotch, io.MouseWheel));
  if (ImGui::IsItemActivated()) {
    grip_ = gripUnderPointer(channel, hasHandles);
    pressedAt_ = io.MousePos;
    dragged_.reset();
    mayClick_ = grip_.drag == Drag::ORBIT;
    if (grip_.plane != ObjectId::NONE) channel.select(grip_.plane);
  }
  if (ImGui::IsItemActive()) {
    if (const ImVec2 total = io.MousePos - pressedAt_; dragged_ || lengthOf(total) > ems(0.2F)) drag(channel, total);
  } else if (ImGui::IsItemDeactivated() && mayClick_ && !dragged_) {
    channel.send(&Editor::probe, toFractions(pressedAt_ - corner_));
  } else if (ImGui::IsItemHovered()) {
    const Grip grip = gripUnderPointer(channel, hasHandles);
    if (grip.plane != ObjectId::NONE) ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
    if (grip.plane != ObjectId::NONE && !io.KeyCtrl)
      tooltip(grip.drag == Drag::TILT ? "Drag to tilt it" : "Drag to move it");
  }
}

void PictureView::drawPicture(const Picture& picture) const {
  if (picture.texture == 0) return;
  // One of another size, which is soon replaced, keeps its proportions.
  const ImVec2 size(picture.size[0], picture.size[1]);
  const float scale = std::min(extent_.x, extent_.y) / std::min(size.x, size.y);
  const ImVec2 low = corner_ + ImVec2((extent_.x - size.x * scale) / 2, (extent_.y - size.y * scale) / 2);
  ImGui::GetWindowDrawList()->AddImage(std::bit_cast<ImTextureID>(std::uintptr_t{picture.texture}), low,
                                       low + ImVec2(size.x * scale, size.y * scale), {0, 1}, {1, 0});
}

void PictureView::drawHandles(const Channel& channel, bool isHovered) const {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  for (const PlaneHandle& plane : channel.scene().planes) {
    const bool isSelected = plane.id == channel.selected();
    if (!isSelected && !isHovered) continue;
    if (isSelected) {
      std::vector<ImVec2> outline(plane.outline.size());
      std::ranges::transform(plane.outline, outline.begin(), [&](const SbVec2f& place) { return toPixels(place); });
      list.AddPolyline(outline.data(), static_cast<int>(outline.size()), accentColor, ImDrawFlags_Closed, ems(0.08F));
      list.AddLine(toPixels(plane.centre), toPixels(plane.tip), accentColor, ems(0.08F));
      drawKnob(toPixels(plane.tip), accentColor, ems(0.28F));
    }
    drawKnob(toPixels(plane.knob), isSelected ? warningColor : IM_COL32(220, 220, 220, 255), ems(0.42F));
  }
}

void PictureView::drawProbe(const ProbeView& probe) const {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const ImVec2 point = toPixels(probe.place);
  drawKnob(point, IM_COL32_WHITE, ems(0.18F));
  const ImVec2 margin(ems(0.4F), ems(0.3F));
  const ImVec2 size = ImGui::CalcTextSize(probe.text.c_str()) + margin + margin;
  const ImVec2 end = corner_ + extent_;
  const ImVec2 low(
      std::round(point.x + ems(1) + size.x < end.x ? point.x + ems(1) : std::max(point.x - ems(1) - size.x, corner_.x)),
      std::round(std::max(std::min(point.y, end.y - size.y), corner_.y)));
  list.AddRectFilled(low, low + size, IM_COL32(22, 24, 29, 230), ems(0.2F));
  list.AddText(low + margin, ImGui::GetColorU32(ImGuiCol_Text), probe.text.c_str());
}

void PictureView::draw(Channel& channel, bool hasHandles) {
  corner_ = ImGui::GetCursorScreenPos();
  const ImVec2 room = ImGui::GetContentRegionAvail();
  extent_ = {std::max(std::floor(room.x), 1.0F), std::max(std::floor(room.y), 1.0F)};
  const SbVec2s size(static_cast<short>(extent_.x), static_cast<short>(extent_.y));
  // The first size is the one that the editor starts with.
  if (const SbVec2s before = std::exchange(size_, size); before != size && before[0] > 0)
    channel.send(&Editor::resize, size);

  ImGui::InvisibleButton(
      "##picture", extent_,
      ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight | ImGuiButtonFlags_MouseButtonMiddle);
  const bool isHovered = ImGui::IsItemHovered();
  followPointer(channel, hasHandles);
  drawPicture(channel.report().picture);
  if (hasHandles) drawHandles(channel, isHovered);
  if (const std::optional<ProbeView>& probe = channel.scene().probe) drawProbe(*probe);
}

}  // namespace viewer
