#include "panels/TablePanel.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "panels/Widgets.h"

namespace viewer {
namespace {

std::string headingOf(const Table& table, std::size_t column) {
  return table.names[column] + (table.units[column].empty() ? "" : " (" + table.units[column] + ')');
}

std::string cellText(double number) {
  const bool isWhole = number == std::floor(number) || std::abs(number) >= 1e4;
  return isWhole && std::abs(number) < 1e10 ? numberText(std::round(number), 10) : numberText(number, 5);
}

void drawEnds(const std::string& low, const std::string& high) {
  const float right = ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x;
  text(low, dimColor());
  ImGui::SameLine(right - ImGui::CalcTextSize(high.c_str()).x);
  text(high, dimColor());
}

}  // namespace

void TablePanel::sort() {
  column_ = std::min(column_, table_->names.size() - 1);
  rows_ = table_->order(column_, isDescending_);
  std::vector<double> values;
  for (const std::size_t row : rows_) {
    if (std::isfinite(table_->at(row, column_))) values.push_back(table_->at(row, column_));
  }
  histogram_ = {};
  summary_.clear();
  if (values.empty()) return;
  const auto count = static_cast<double>(values.size());
  summary_ = "mean " + cellText(std::reduce(values.begin(), values.end()) / count) + ", median " +
             cellText(std::midpoint(values[values.size() / 2], values[(values.size() - 1) / 2]));
  histogram_ = {std::min(values.front(), values.back()), std::max(values.front(), values.back())};
  if (!std::isnormal(histogram_.high - histogram_.low)) return;
  const double bins = std::clamp(std::round(1.5 * std::sqrt(count)), 5.0, 50.0);
  histogram_.counts.resize(static_cast<std::size_t>(bins));
  for (const double value : values)
    ++histogram_.counts[static_cast<std::size_t>(std::min(histogram_.partAt(value) * bins, bins - 1))];
}

void TablePanel::drawRows(Channel& channel) {
  const Table& table = *table_;
  ImGui::TableSetupScrollFreeze(1, 1);
  std::vector<std::size_t> columns(table.names.size());
  std::iota(columns.begin(), columns.end(), 0);
  // Put the position columns last, since sizes, shapes and values say more.
  std::ranges::stable_partition(columns, [&](std::size_t column) {
    return !table.isOfObjects || table.names[column].find_first_of("XYZ") == std::string::npos;
  });
  for (const std::size_t column : columns) {
    ImGui::TableSetupColumn(
        headingOf(table, column).c_str(), column > 0 ? ImGuiTableColumnFlags_PreferSortDescending : 0,
        std::max(ImGui::CalcTextSize(headingOf(table, column).c_str()).x + ems(1), ems(column > 0 ? 6.2F : 4)));
  }
  ImGui::TableHeadersRow();
  if (ImGuiTableSortSpecs* wanted = ImGui::TableGetSortSpecs();
      wanted && wanted->SpecsDirty && wanted->SpecsCount > 0) {
    column_ = columns[wanted->Specs[0].ColumnIndex];
    isDescending_ = wanted->Specs[0].SortDirection == ImGuiSortDirection_Descending;
    wanted->SpecsDirty = false;
    sort();
  }
  const float height = ImGui::GetTextLineHeight() + 2 * ImGui::GetStyle().CellPadding.y;
  const std::optional<double> picked = channel.scene().pickedLabel;
  if (std::exchange(revealed_, picked) != picked && picked) {
    const auto found = std::ranges::find(rows_, *picked, [&](std::size_t row) { return table.at(row, 0); });
    const float top = static_cast<float>(found - rows_.begin()) * height;
    ImGui::SetScrollY(std::min(std::max(ImGui::GetScrollY(), top + 3 * height - ImGui::GetWindowHeight()), top));
  }
  ImGuiListClipper clipper;
  for (clipper.Begin(static_cast<int>(rows_.size()), height); clipper.Step();) {
    for (int index = clipper.DisplayStart; index < clipper.DisplayEnd; ++index) {
      const double first = table.at(rows_[index], 0);
      ImGui::PushID(index);
      ImGui::TableNextColumn();
      if (ImGui::Selectable(cellText(first).c_str(), table.isOfObjects && first == picked,
                            ImGuiSelectableFlags_SpanAllColumns) &&
          table.isOfObjects)
        channel.edit(&Editor::showObject, first);
      for (std::size_t column = 1; column < table.names.size(); ++column) {
        if (ImGui::TableNextColumn()) text(cellText(table.at(rows_[index], columns[column])));
      }
      ImGui::PopID();
    }
  }
}

void TablePanel::drawSummary() const {
  if (table_->isOfObjects && column_ == 0)
    return wrappedText("Click a heading to sort by it and see its histogram. Click a row to see its object.",
                       dimColor());
  text(headingOf(*table_, column_));
  text(summary_, dimColor());
  if (histogram_.counts.empty()) return;
  const HistogramPlot plot(histogram_, ImGui::GetContentRegionAvail().y - ImGui::GetTextLineHeightWithSpacing());
  const double part = std::clamp(histogram_.partAt(plot.valueAt(ImGui::GetMousePos().x)), 0.0, 0.999);
  const double bin = std::floor(part * static_cast<double>(histogram_.counts.size()));
  const auto edge = [&](double index) {
    return numberText(histogram_.valueAt(index / static_cast<double>(histogram_.counts.size())));
  };
  tooltip(cellText(histogram_.counts[static_cast<std::size_t>(bin)]) + " from " + edge(bin) + " to " + edge(bin + 1));
  drawEnds(cellText(histogram_.low), cellText(histogram_.high));
}

TablePanel::Wish TablePanel::draw(Channel& channel) {
  if (std::exchange(table_, channel.scene().table) != channel.scene().table) sort();
  Wish wish = Wish::NONE;
  if (ImGui::Button("Export…")) wish = Wish::EXPORT;
  ImGui::SameLine();
  if (ImGui::Button("Close")) wish = Wish::CLOSE;
  ImGui::SameLine();
  text(table_->title + ": " + std::to_string(rows_.size()) + (table_->isOfObjects ? " object" : " row") +
       (rows_.size() == 1 ? "" : "s"));

  const ImVec2 room = ImGui::GetContentRegionAvail();
  const ImGuiTableFlags flags = ImGuiTableFlags_Sortable | ImGuiTableFlags_ScrollX | ImGuiTableFlags_ScrollY |
                                ImGuiTableFlags_RowBg | ImGuiTableFlags_SizingFixedFit | ImGuiTableFlags_BordersInnerV;
  ImGui::PushID(static_cast<int>(table_->names.size()));
  if (ImGui::BeginTable("rows", static_cast<int>(table_->names.size()), flags,
                        {std::max(room.x - ems(14), room.x / 2), room.y})) {
    drawRows(channel);
    ImGui::EndTable();
  }
  ImGui::PopID();
  ImGui::SameLine();
  ImGui::BeginChild("summary");
  drawSummary();
  ImGui::EndChild();
  return wish;
}

void drawProfile(const Table& profile) {
  constexpr std::size_t first = 4;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (std::size_t cell = 0; cell < profile.cells.size(); ++cell) {
    if (cell % profile.names.size() < first || !std::isfinite(profile.cells[cell])) continue;
    low = std::min(low, profile.cells[cell]);
    high = std::max(high, profile.cells[cell]);
  }
  if (low > high) return wrappedText("It lies outside the array.", dimColor());
  text("From " + numberText(low) + " to " + numberText(high) + ' ' + profile.units[first]);
  const ImVec2 start = ImGui::GetCursorScreenPos();
  const ImVec2 size(std::max(ImGui::GetContentRegionAvail().x, 1.0F), ems(7));
  ImGui::InvisibleButton("##profile", size);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(start, start + size, ImGui::GetColorU32(ImGuiCol_FrameBg));
  const auto last = static_cast<float>(profile.rowCount() - 1);
  const auto pointed =
      static_cast<std::size_t>(std::lround(std::clamp((ImGui::GetMousePos().x - start.x) / size.x, 0.0F, 1.0F) * last));
  std::string reading = "at " + numberText(profile.at(pointed, 0)) + ' ' + profile.units[0];
  for (std::size_t column = first; column < profile.names.size(); ++column) {
    const auto pointOf = [&](std::size_t row) {
      const double level =
          high > low ? (profile.at(row, column) - low) / (high - low) : profile.at(row, column) * 0 + 0.5;
      return start + ImVec2(size.x * static_cast<float>(row) / last, size.y * static_cast<float>(0.96 - 0.92 * level));
    };
    const ImU32 color = profile.names.size() == first + 1
                            ? warningColor
                            : std::array{failureColor, arrayColor, accentColor, warningColor}.at(column - first);
    for (std::size_t row = 1; row < profile.rowCount(); ++row) {
      if (std::isfinite(pointOf(row - 1).y + pointOf(row).y))
        list.AddLine(pointOf(row - 1), pointOf(row), color, ems(0.1F));
    }
    reading += '\n' + profile.names[column] + ' ' + numberText(profile.at(pointed, column), 6);
  }
  tooltip(reading);
  drawEnds("0", profile.title);
}

}  // namespace viewer
