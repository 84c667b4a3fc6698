#include "panels/HistogramPlot.h"

#include <algorithm>
#include <cmath>

#include "panels/Widgets.h"

namespace viewer {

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
