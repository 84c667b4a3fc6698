#include "panels/LayerPanel.h"

#include <algorithm>
#include <cmath>

#include "panels/Widgets.h"

namespace viewer {
namespace {

using Layer = LayerRow::Kind;

/// Returns whether it has been clicked.
bool eyeButton(bool isOpen) {
  const float side = ImGui::GetFrameHeight();
  const ImVec2 middle = ImGui::GetCursorScreenPos() + ImVec2(side / 2, side / 2);
  const bool isClicked = ImGui::InvisibleButton("##eye", {side, side});
  const ImU32 color = ImGui::IsItemHovered() ? accentColor : isOpen ? ImGui::GetColorU32(ImGuiCol_Text) : dimColor();
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const ImVec2 corner(ems(0.48F), 0);
  for (const float lid : {0.55F, -0.55F}) {
    if (isOpen || lid > 0)
      list.AddBezierQuadratic(middle - corner, middle + ImVec2(0, ems(lid)), middle + corner, color, ems(0.08F));
  }
  if (isOpen) list.AddCircleFilled(middle, ems(0.15F), color);
  return isClicked;
}

void drawEye(Channel& channel, const LayerRow& row) {
  if (!row.isShown) return ImGui::Dummy({ImGui::GetFrameHeight(), ImGui::GetFrameHeight()});
  const bool isClicked = eyeButton(*row.isShown);
  tooltip(row.kind == Layer::STEP ? "Whether it is applied" : "Whether it shows");
  if (isClicked && row.kind != Layer::CHANNEL) channel.edit(&Editor::setShown, row.id, !*row.isShown);
  if (isClicked && row.kind == Layer::CHANNEL)
    channel.change(row.map, {{"opacity", "0", {}, *row.isShown ? FieldEdit::Action::SET : FieldEdit::Action::RESET}});
}

ImU32 colorOfName(const Snapshot& scene, const LayerRow& row) {
  if (const auto run = scene.runs.find(row.id); run != scene.runs.end() && !run->second.error.empty())
    return run->second.failedUpstream ? warningColor : failureColor;
  if (row.isShown == false) return dimColor();
  return row.kind == Layer::STEP   ? arrayColor
         : row.kind == Layer::VIEW ? shapeColor
                                   : ImGui::GetColorU32(ImGuiCol_Text);
}

}  // namespace

float LayerPanel::height(const Snapshot& scene) {
  return static_cast<float>(scene.layers.size()) * (ImGui::GetFrameHeight() + 1);
}

void LayerPanel::moveSelection(Channel& channel, int rows) {
  const std::vector<LayerRow>& layers = channel.scene().layers;
  if (layers.empty()) return;
  const auto found = std::ranges::find(layers, channel.selected(), &LayerRow::id);
  channel.select(
      layers[found == layers.end() ? 0 : std::clamp(found - layers.begin() + rows, 0L, std::ssize(layers) - 1)].id);
}

void LayerPanel::drawColors(Channel& channel, const LayerRow& row) {
  const float side = ImGui::GetFrameHeight();
  if (row.kind == Layer::CHANNEL) {
    ImGui::PushID("color");
    SbColor color = colors_.take(channel, row.colors[0]);
    if (ImGui::ColorEdit3("##color", &color[0], ImGuiColorEditFlags_NoInputs | ImGuiColorEditFlags_NoTooltip))
      colors_.keepUntil(channel.change(row.map, {{"colors", numberText(color[0]) + ' ' + numberText(color[1]) + ' ' +
                                                                numberText(color[2])}}),
                        color);
    return ImGui::PopID();
  }
  const ImVec2 start = ImGui::GetCursorScreenPos();
  if (ImGui::InvisibleButton("##colors", {side, side})) channel.select(row.id);
  tooltip("Its colours are under the histogram");
  const float width = side / static_cast<float>(row.colors.size());
  for (float left = 0; const SbColor& color : row.colors) {
    ImGui::GetWindowDrawList()->AddRectFilled(start + ImVec2(left, 2), start + ImVec2(left + width, side - 2),
                                              ImColor(color[0], color[1], color[2]));
    left += width;
  }
}

void LayerPanel::drawRange(Channel& channel, const LayerRow& row, const SbVec2f& known) {
  SbVec2f range = ranges_.take(channel, known);
  ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x);
  const float width = range[1] - range[0];
  const bool hasChanged =
      ImGui::DragFloat2("##range", &range[0], width / 300, 0, 0, width > 50 && width < 1e6F ? "%.0f" : "%.3g",
                        ImGuiSliderFlags_NoRoundToFormat);
  tooltip("The values at the ends of its colours. Drag one, or click it and type.");
  if (hasChanged && range[0] < range[1])
    ranges_.keepUntil(channel.change(row.map, {{"range", numberText(range[0], 7) + ' ' + numberText(range[1], 7)}}),
                      range);
}

void LayerPanel::drawRow(Channel& channel, const LayerRow& row) {
  const float side = ImGui::GetFrameHeight();
  const float indent = ems(row.kind == Layer::STEP      ? 0.5F
                           : row.kind == Layer::VIEW    ? 1.0F
                           : row.kind == Layer::CHANNEL ? 1.5F
                                                        : 0.0F);
  drawEye(channel, row);
  ImGui::SameLine();
  const ImVec2 start = ImGui::GetCursorScreenPos();
  const float width = std::max(ImGui::GetContentRegionAvail().x - (row.colors.empty() ? 0 : side + ems(7.4F)), 1.0F);
  if (ImGui::Selectable("##row", row.id == channel.selected(), 0, {width, side})) channel.select(row.id);
  if (ImGui::BeginPopupContextItem()) {
    if (ImGui::MenuItem("Remove", "Delete", false, row.kind != Layer::CHANNEL)) channel.edit(&Editor::remove, row.id);
    ImGui::EndPopup();
  }
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const ImVec2 place = start + ImVec2(indent + ems(0.2F), ImGui::GetStyle().FramePadding.y);
  list.PushClipRect(start, start + ImVec2(width, side), true);
  list.AddText(place, colorOfName(channel.scene(), row), row.name.c_str());
  list.AddText(place + ImVec2(ImGui::CalcTextSize(row.name.c_str()).x + ems(0.5F), 0), dimColor(), row.detail.c_str());
  list.PopClipRect();
  if (row.colors.empty()) return;

  ImGui::SameLine();
  drawColors(channel, row);
  if (row.range || row.isOutlined) ImGui::SameLine();
  if (bool isOutlined = row.isOutlined.value_or(false); row.isOutlined && ImGui::Checkbox("outline", &isOutlined))
    channel.change(row.id, {{"outline", isOutlined ? "TRUE" : "FALSE"}});
  if (row.range) drawRange(channel, row, *row.range);
}

void LayerPanel::draw(Channel& channel) {
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {ImGui::GetStyle().ItemInnerSpacing.x, 1});
  for (const LayerRow& row : channel.scene().layers) {
    ImGui::PushID(std::to_string(static_cast<std::uintptr_t>(row.id)).c_str());
    drawRow(channel, row);
    ImGui::PopID();
  }
  ImGui::PopStyleVar();
}

}  // namespace viewer
