#include "panels/PictureView.h"

#include <algorithm>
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

ImVec2 PictureView::toPixels(const Area& area, const SbVec2f& place) const {
  return corner_ + ImVec2((area.corner[0] + place[0] * area.size[0]) * extent_.x,
                          (area.corner[1] + place[1] * area.size[1]) * extent_.y);
}

Spot PictureView::spotIn(const Area& area, const ImVec2& pixel) const {
  const ImVec2 from = pixel - toPixels(area, {0, 0});
  return {area.pane, {from.x / extent_.x / area.size[0], from.y / extent_.y / area.size[1]}};
}

std::optional<Area> PictureView::areaUnderPointer(const Snapshot& scene) const {
  for (const Area& area : scene.areas) {
    const SbVec2f place = spotIn(area, ImGui::GetMousePos()).place;
    if (std::min(place[0], place[1]) >= 0 && std::max(place[0], place[1]) < 1) return area;
  }
  return std::nullopt;
}

PictureView::Grip PictureView::gripUnderPointer(const Channel& channel, const Area& area, bool hasHandles) const {
  const ImGuiIO& io = ImGui::GetIO();
  const Snapshot& scene = channel.scene();
  const bool isPane = area.pane != Area::scene;
  if (ImGui::IsMouseDown(ImGuiMouseButton_Right))
    return {(isPane || scene.isFlat) && scene.hasWindow ? Drag::WINDOW : Drag::ZOOM};
  if (ImGui::IsMouseDown(ImGuiMouseButton_Middle) || io.KeyShift) return {Drag::PAN};
  if (drawsRuler || isPane) return {drawsRuler ? Drag::RULER : Drag::CROSSHAIR};
  const std::vector<PlaneHandle>& planes = scene.planes;
  const auto isUnder = [&](const SbVec2f& place) {
    return hasHandles && lengthOf(toPixels(area, place) - io.MousePos) < ems(0.8F);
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
  const Spot first = spotIn(heldArea_, pressedAt_);
  const Spot now = spotIn(heldArea_, pressedAt_ + total);
  const bool isPane = now.pane != Area::scene;
  const SbVec2f distance =
      SbVec2f(step.x, -step.y) / std::min(extent_.x * heldArea_.size[0], extent_.y * heldArea_.size[1]);
  constexpr float zoomOverThePicture = 20;
  const float factor = std::pow(zoomOverThePicture, distance[1]);
  switch (grip_.drag == Drag::ORBIT && channel.scene().isFlat ? Drag::PAN : grip_.drag) {
    case Drag::ORBIT: return camera_.orbit(channel, distance);
    case Drag::PAN:
      if (!isPane) return camera_.pan(channel, distance);
      channel.send(&Editor::panPane, spotIn(heldArea_, pressedAt_ + total - step), now.place);
      break;
    case Drag::ZOOM:
      if (!isPane) return camera_.zoom(channel, factor);
      channel.send(&Editor::zoomPanes, first, factor);
      break;
    case Drag::CROSSHAIR: channel.send(&Editor::moveCrosshair, now); break;
    case Drag::WINDOW: channel.edit(&Editor::dragWindow, now.place - first.place, channel.gesture()); break;
    case Drag::RULER: channel.edit(&Editor::dragRuler, first, now.place, channel.gesture()); break;
    default:
      channel.edit(&Editor::dragPlane, grip_.plane, grip_.drag == Drag::TILT, now.place - first.place,
                   channel.gesture());
  }
}

void PictureView::turnWheel(Channel& channel, const Area& area) {
  const ImGuiIO& io = ImGui::GetIO();
  constexpr float zoomPerNotch = 1.15F;
  const float factor = std::pow(zoomPerNotch, io.MouseWheel);
  if (area.pane == Area::scene) {
    camera_.zoom(channel, factor);
    // In an image, what lies under the pointer stays there.
    const ImVec2 off = io.MousePos - toPixels(area, {0.5F, 0.5F});
    if (channel.scene().isFlat)
      camera_.pan(channel, SbVec2f(off.x, -off.y) * (1 - factor) / std::min(extent_.x, extent_.y));
  } else if (io.KeyCtrl) {
    channel.send(&Editor::zoomPanes, spotIn(area, io.MousePos), factor);
  } else if (const float pages = std::trunc(notches_ += io.MouseWheel); pages != 0) {
    notches_ -= pages;
    channel.send(&Editor::pagePane, area.pane, static_cast<int>(pages));
  }
}

void PictureView::press(Channel& channel, const Area& area, bool hasHandles) {
  heldArea_ = area;
  grip_ = gripUnderPointer(channel, heldArea_, hasHandles);
  pressedAt_ = ImGui::GetMousePos();
  dragged_.reset();
  mayClick_ = grip_.drag == Drag::ORBIT;
  if (grip_.plane != ObjectId::NONE) channel.select(grip_.plane);
  if (grip_.drag == Drag::CROSSHAIR) {
    ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)
        ? channel.send(&Editor::enlargePane, heldArea_.pane)
        : channel.send(&Editor::moveCrosshair, spotIn(heldArea_, pressedAt_));
  }
}

void PictureView::followPointer(Channel& channel, bool hasHandles) {
  const ImGuiIO& io = ImGui::GetIO();
  const std::optional<Area> area = ImGui::IsItemHovered() ? areaUnderPointer(channel.scene()) : std::nullopt;
  const bool movesView =
      ImGui::IsItemActive() && dragged_ && grip_.drag != Drag::CROSSHAIR && grip_.drag != Drag::RULER;
  const std::optional<Spot> spot =
      area && hasHandles && !movesView ? std::optional(spotIn(*area, io.MousePos)) : std::nullopt;
  if (std::exchange(hovered_, spot) != spot) channel.send(&Editor::hover, spot);
  if (area && io.MouseWheel != 0) turnWheel(channel, *area);
  if (ImGui::IsItemActivated()) press(channel, area.value_or(Area()), hasHandles);
  if (ImGui::IsItemActive()) {
    if (const ImVec2 total = io.MousePos - pressedAt_; dragged_ || lengthOf(total) > ems(0.2F)) drag(channel, total);
  } else if (ImGui::IsItemDeactivated()) {
    if (mayClick_ && !dragged_) channel.send(&Editor::probe, spotIn(heldArea_, pressedAt_).place);
    drawsRuler &= grip_.drag != Drag::RULER || !dragged_;
  } else if (area) {
    explain(gripUnderPointer(channel, *area, hasHandles));
  }
}

void PictureView::explain(const Grip& grip) {
  if (grip.drag == Drag::RULER) tooltip("Drag from one end to the other");
  if (grip.plane == ObjectId::NONE) return;
  ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
  if (!ImGui::GetIO().KeyCtrl) tooltip(grip.drag == Drag::TILT ? "Drag to tilt it" : "Drag to move it");
}

void PictureView::drawPicture(const Picture& picture) const {
  if (picture.texture == 0) return;
  // One of another size, which is soon replaced, keeps its proportions.
  const ImVec2 size(picture.size[0], picture.size[1]);
  const float scale = std::min(extent_.x, extent_.y) / std::min(size.x, size.y);
  const ImVec2 low = corner_ + ImVec2((extent_.x - size.x * scale) / 2, (extent_.y - size.y * scale) / 2);
  ImGui::GetWindowDrawList()->AddImage(textureOf(picture), low, low + ImVec2(size.x * scale, size.y * scale), {0, 1},
                                       {1, 0});
}

void PictureView::drawHandles(const Channel& channel, const Area& area, bool isHovered) const {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  if (const std::optional<SbVec2f>& crosshair = channel.scene().crosshair) {
    const ImVec2 middle = toPixels(area, *crosshair);
    for (const ImVec2 arm : {ImVec2(ems(0.5F), 0), ImVec2(0, ems(0.5F))})
      list.AddLine(middle - arm, middle + arm, accentColor, ems(0.1F));
  }
  for (const PlaneHandle& plane : channel.scene().planes) {
    const bool isSelected = plane.id == channel.selected();
    if (!isSelected && !isHovered) continue;
    if (isSelected) {
      std::vector<ImVec2> outline(plane.outline.size());
      std::ranges::transform(plane.outline, outline.begin(),
                             [&](const SbVec2f& place) { return toPixels(area, place); });
      list.AddPolyline(outline.data(), static_cast<int>(outline.size()), accentColor, ImDrawFlags_Closed, ems(0.08F));
      list.AddLine(toPixels(area, plane.centre), toPixels(area, plane.tip), accentColor, ems(0.08F));
      drawKnob(toPixels(area, plane.tip), accentColor, ems(0.28F));
    }
    drawKnob(toPixels(area, plane.knob), isSelected ? warningColor : IM_COL32(220, 220, 220, 255), ems(0.42F));
  }
}

void PictureView::drawProbe(const ProbeView& probe, const Area& area) const {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const ImVec2 point = toPixels(area, probe.place);
  drawKnob(point, IM_COL32_WHITE, ems(0.18F));
  const ImVec2 margin(ems(0.4F), ems(0.3F));
  const ImVec2 size = ImGui::CalcTextSize(probe.text.c_str()) + margin + margin;
  const ImVec2 start = toPixels(area, {0, 0});
  const ImVec2 end = toPixels(area, {1, 1});
  const ImVec2 low(
      std::round(point.x + ems(1) + size.x < end.x ? point.x + ems(1) : std::max(point.x - ems(1) - size.x, start.x)),
      std::round(std::max(std::min(point.y, end.y - size.y), start.y)));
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
  const std::vector<Area>& areas = channel.scene().areas;
  const auto area = std::ranges::find(areas, Area::scene, &Area::pane);
  if (area == areas.end()) return;
  const ImVec2 start = toPixels(*area, {0, 0});
  const ImVec2 end = toPixels(*area, {1, 1});
  camera_.draw(channel, *area, start, end - start);
  ImGui::PushClipRect(start, end, true);
  if (hasHandles) drawHandles(channel, *area, isHovered);
  if (const std::optional<ProbeView>& probe = channel.scene().probe) drawProbe(*probe, *area);
  ImGui::PopClipRect();
}

}  // namespace viewer
