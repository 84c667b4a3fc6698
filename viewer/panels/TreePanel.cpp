#include "panels/TreePanel.h"

#include <algorithm>
#include <climits>

#include "panels/Widgets.h"

namespace viewer {
namespace {

ImU32 colorOf(const OutlineRow& row, const RunState* run) {
  using enum OutlineRow::Role;
  if (run && !run->error.empty()) return run->failedUpstream ? warningColor : failureColor;
  if (row.isShown == false || row.isRepeat) return dimColor();
  if (row.role == ARRAY) return arrayColor;
  return row.role == SHAPE ? shapeColor : ImGui::GetColorU32(ImGuiCol_Text);
}

std::string remarkOn(const RunState& run) {
  if (!run.error.empty()) return run.failedUpstream ? "" : "failed";
  return run.milliseconds ? millisecondsText(*run.milliseconds) : "";
}

void drawArrow(const ImVec2& middle, bool isFolded) {
  const float reach = ems(0.28F);
  const auto at = [&](float along, float across) {
    return middle + (isFolded ? ImVec2(along * reach, across * reach) : ImVec2(-across * reach, along * reach));
  };
  ImGui::GetWindowDrawList()->AddTriangleFilled(at(-0.6F, -1), at(0.9F, 0), at(-0.6F, 1), dimColor());
}

void drawMenu(Channel& channel, const OutlineRow& row) {
  if (!ImGui::BeginPopupContextItem()) return;
  if (ImGui::IsWindowAppearing()) channel.select(row.id);
  if (ImGui::MenuItem(row.isShown == false ? "Show" : "Hide", "H", false, row.isShown.has_value()))
    channel.edit(&Editor::setShown, row.id, row.isShown == false);
  if (ImGui::MenuItem("Remove", "Delete")) channel.edit(&Editor::remove, row.id);
  ImGui::EndPopup();
}

void drawCheck(Channel& channel, const OutlineRow& row, bool isShown) {
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, 0});
  if (ImGui::Checkbox("##shown", &isShown)) channel.edit(&Editor::setShown, row.id, isShown);
  ImGui::PopStyleVar();
  tooltip(row.role == OutlineRow::Role::ARRAY ? "Whether it is applied to its input (H)" : "Whether it shows (H)");
}

}  // namespace

float TreePanel::height() const { return static_cast<float>(rows_.size()) * ImGui::GetTextLineHeightWithSpacing(); }

void TreePanel::listRows(const Outline& outline) {
  rows_.clear();
  int foldedDepth = INT_MAX;
  for (std::size_t index = 0; index < outline.size(); ++index) {
    if (outline[index].depth > foldedDepth) continue;
    foldedDepth = folded_.contains(outline[index].id) ? outline[index].depth : INT_MAX;
    rows_.push_back(index);
  }
}

void TreePanel::reveal(const Outline& outline, ObjectId id) {
  const auto found = std::ranges::find(outline, id, &OutlineRow::id);
  if (found == outline.end()) return;
  int depth = found->depth;
  for (auto row = found; depth > 0; --row) {
    if (row[-1].depth >= depth) continue;
    depth = row[-1].depth;
    folded_.erase(row[-1].id);
  }
  listRows(outline);
  const float line = ImGui::GetTextLineHeightWithSpacing();
  const auto place = std::ranges::find(rows_, static_cast<std::size_t>(found - outline.begin())) - rows_.begin();
  const float top = static_cast<float>(place) * line;
  ImGui::SetScrollY(std::min(std::max(ImGui::GetScrollY(), top + line - ImGui::GetWindowHeight()), top));
}

void TreePanel::moveSelection(Channel& channel, int rows) const {
  const Outline& outline = *channel.scene().outline;
  std::vector<ObjectId> ids;
  for (const std::size_t index : rows_) {
    if (index < outline.size() && !outline[index].isRepeat) ids.push_back(outline[index].id);
  }
  if (ids.empty()) return;
  const auto found = std::ranges::find(ids, channel.selected());
  channel.select(ids[found == ids.end() ? 0 : std::clamp(found - ids.begin() + rows, 0L, std::ssize(ids) - 1)]);
}

void TreePanel::drawRow(Channel& channel, const OutlineRow& row) {
  const auto found = channel.scene().runs.find(row.id);
  const RunState* run = found == channel.scene().runs.end() ? nullptr : &found->second;
  const ImVec2 start = ImGui::GetCursorScreenPos();
  const float width = ImGui::GetContentRegionAvail().x - ems(1.35F);
  const float indent = std::min(ems(0.75F) * static_cast<float>(row.depth), width / 2);
  if (ImGui::Selectable("##row", row.id == channel.selected(), 0, {width, 0})) {
    const bool isOnArrow =
        row.hasRowsBelow && std::abs(ImGui::GetMousePos().x - start.x - indent - ems(0.4F)) < ems(0.6F);
    if (!isOnArrow) channel.select(revealed_ = row.id);
    if (isOnArrow && folded_.erase(row.id) == 0) folded_.insert(row.id);
  }
  if (run) tooltip(run->error);
  drawMenu(channel, row);

  ImDrawList& list = *ImGui::GetWindowDrawList();
  const std::string remark = run && !row.isRepeat ? remarkOn(*run) : "";
  const float remarkStart = start.x + width - ImGui::CalcTextSize(remark.c_str()).x;
  list.AddText({remarkStart, start.y}, run && !run->error.empty() ? failureColor : dimColor(), remark.c_str());
  if (row.hasRowsBelow) drawArrow(start + ImVec2(indent + ems(0.35F), ems(0.5F)), folded_.contains(row.id));
  list.PushClipRect(start, {remarkStart - ems(0.3F), start.y + ems(1.2F)}, true);
  ImVec2 place = start + ImVec2(indent + ems(0.9F), 0);
  const auto put = [&](const std::string& words, ImU32 color) {
    list.AddText(place, color, words.c_str());
    place.x += ImGui::CalcTextSize(words.c_str()).x;
  };
  if (!row.field.empty() && row.field != "input") put(row.field + ": ", dimColor());
  put(row.name.empty() ? row.type : row.name, colorOf(row, run));
  if (row.isRepeat || !row.name.empty()) put(row.isRepeat ? " (as above)" : "  " + row.type, dimColor());
  list.PopClipRect();

  if (!row.isShown || row.isRepeat) return;
  ImGui::SameLine();
  drawCheck(channel, row, *row.isShown);
}

void TreePanel::draw(Channel& channel) {
  const Outline& outline = *channel.scene().outline;
  if (opening_ != channel.scene().opening) {
    opening_ = channel.scene().opening;
    // An engine's parts are seldom what somebody looks for.
    folded_.clear();
    for (const OutlineRow& row : outline) {
      if (row.role == OutlineRow::Role::ENGINE) folded_.insert(row.id);
    }
  }
  listRows(outline);
  // An edit can move the selected row far away.
  if (std::exchange(outline_, channel.scene().outline) != channel.scene().outline) revealed_ = ObjectId::NONE;
  // Scrolling uses the panel's size of the last frame, so wait until that fits the rows.
  if (revealed_ != channel.selected() && height() <= ImGui::GetScrollMaxY() + ImGui::GetWindowHeight() + ems(1))
    reveal(outline, revealed_ = channel.selected());
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(rows_.size()), ImGui::GetTextLineHeightWithSpacing());
  while (clipper.Step()) {
    for (int index = clipper.DisplayStart; index < clipper.DisplayEnd; ++index) {
      ImGui::PushID(static_cast<int>(rows_[index]));
      drawRow(channel, outline[rows_[index]]);
      ImGui::PopID();
    }
  }
}

}  // namespace viewer
