#include "panels/Widgets.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace viewer {
namespace {

constexpr const char* dialogId = "###dialog";

void dimAroundWindow() {
  const ImVec2 low = ImGui::GetWindowPos();
  const ImVec2 high = low + ImGui::GetWindowSize();
  const ImVec2 all = ImGui::GetIO().DisplaySize;
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.PushClipRectFullScreen();
  for (const ImVec4& part : {ImVec4(0, 0, all.x, low.y), ImVec4(0, high.y, all.x, all.y),
                             ImVec4(0, low.y, low.x, high.y), ImVec4(high.x, low.y, all.x, high.y)})
    list.AddRectFilled({part.x, part.y}, {part.z, part.w}, IM_COL32(0, 0, 0, 110));
  list.PopClipRect();
}

}  // namespace

void text(const std::string& words, ImU32 color) {
  // ImGui counts a window's vertices in 16 bits.
  constexpr std::size_t mostBytes = 3000;
  const std::string shown = words.size() <= mostBytes ? words : words.substr(0, mostBytes) + "…";
  ImGui::PushStyleColor(ImGuiCol_Text, color != 0 ? color : ImGui::GetColorU32(ImGuiCol_Text));
  ImGui::TextUnformatted(shown.data(), shown.data() + shown.size());
  ImGui::PopStyleColor();
}

void wrappedText(const std::string& words, ImU32 color) {
  ImGui::PushTextWrapPos();
  text(words, color);
  ImGui::PopTextWrapPos();
}

bool selectableText(const std::string& words, bool isSelected) {
  const ImVec2 place = ImGui::GetCursorScreenPos();
  const bool isClicked = ImGui::Selectable("##row", isSelected, ImGuiSelectableFlags_AllowDoubleClick);
  ImGui::GetWindowDrawList()->AddText(place, ImGui::GetColorU32(ImGuiCol_Text), words.c_str());
  return isClicked;
}

void tooltip(const std::string& words) {
  if (words.empty() || !ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled) || ImGui::IsAnyItemActive()) return;
  ImGui::BeginTooltip();
  ImGui::PushTextWrapPos(ems(28));
  text(words);
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
}

std::string numberText(double number, int digits) { return fmt::format("{:.{}g}", number, digits); }

std::string bytesText(std::int64_t bytes) {
  constexpr std::array units{" bytes", " KiB", " MiB", " GiB", " TiB"};
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= 999.5 && unit + 1 < units.size(); ++unit) amount /= 1024;
  return numberText(amount, 3) + units[unit];
}

std::string millisecondsText(double milliseconds) {
  if (milliseconds >= 999.5) return numberText(milliseconds / 1000, 3) + " s";
  return fmt::format("{:.{}f} ms", milliseconds, milliseconds < 1 ? 2 : milliseconds < 10 ? 1 : 0);
}

void beginDialog(const std::string& title, float widthInEms) {
  if (!ImGui::IsPopupOpen(dialogId)) ImGui::OpenPopup(dialogId);
  const ImVec2 all = ImGui::GetIO().DisplaySize;
  const float width = std::min(ems(widthInEms), all.x);
  const float top = std::clamp(all.y - ems(36), 0.0F, ems(6));
  ImGui::SetNextWindowPos({all.x / 2, top}, ImGuiCond_Always, {0.5F, 0});
  ImGui::SetNextWindowSizeConstraints({width, 0}, {width, all.y - top});
  ImGui::BeginPopupModal((title + dialogId).c_str(), nullptr,
                         ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoMove);
  dimAroundWindow();
}

void closeDialog() {
  if (!ImGui::BeginPopupModal(dialogId)) return;
  ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

HistogramPlot::HistogramPlot(const Histogram& histogram, std::optional<float> height)
    : histogram_(&histogram), low_(ImGui::GetCursorScreenPos()) {
  const ImVec2 size(std::max(ImGui::GetContentRegionAvail().x, 1.0F), std::max(height.value_or(ems(5.5F)), 1.0F));
  high_ = low_ + size;
  ImGui::InvisibleButton("##plot", size);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(low_, high_, ImGui::GetColorU32(ImGuiCol_FrameBg));
  // The background of a scan has a thousand times the samples of all else, so the tallest bars are cut off.
  std::vector<double> counts = histogram.counts;
  std::ranges::sort(counts, std::greater());
  const double tallest = std::max({counts[std::min<std::size_t>(counts.size() / 40, 2)], counts[0] / 1e4, 1.0});
  const float width = size.x / static_cast<float>(histogram.counts.size());
  for (std::size_t bin = 0; bin < histogram.counts.size(); ++bin) {
    const auto share = static_cast<float>(height ? histogram.counts[bin] / counts[0]
                                                 : std::min(std::pow(histogram.counts[bin] / tallest, 0.4), 1.0));
    const float left = low_.x + width * static_cast<float>(bin);
    list.AddRectFilled({left, high_.y - share * size.y}, {left + width - (height ? 1.0F : 0.0F), high_.y},
                       height ? accentColor : IM_COL32(78, 86, 103, 255));
  }
}

float HistogramPlot::xOf(double value) const {
  return std::lerp(low_.x, high_.x, static_cast<float>(std::clamp(histogram_->partAt(value), -1e4, 1e4)));
}

double HistogramPlot::valueAt(float x) const { return histogram_->valueAt((x - low_.x) / (high_.x - low_.x)); }

}  // namespace viewer
