#include "panels/ColorEditor.h"

#include <algorithm>
#include <cmath>

#include "panels/Widgets.h"

namespace viewer {
namespace {

using Edits = std::vector<FieldEdit>;

FieldEdit resetOf(const char* field) { return {field, "", {}, FieldEdit::Action::RESET}; }

FieldEdit settingOf(const SbVec2f& range) { return {"range", numberText(range[0], 7) + ' ' + numberText(range[1], 7)}; }

FieldEdit settingOf(const std::vector<float>& opacities) {
  std::string list;
  for (const float opacity : opacities) list += numberText(opacity, 3) + ", ";
  return {"opacity", "[ " + list + ']'};
}

FieldEdit settingOf(const std::vector<SbColor>& stops) {
  std::string list;
  for (const SbColor& stop : stops)
    list += numberText(stop[0], 3) + ' ' + numberText(stop[1], 3) + ' ' + numberText(stop[2], 3) + ", ";
  return {"colors", "[ " + list + ']'};
}

ImU32 packed(const SbColor& color, float alpha = 1) { return ImColor(color[0], color[1], color[2], alpha); }

/// The stops are spread evenly from level 0 to 1.
template <class Stop>
Stop valueAt(const std::vector<Stop>& stops, float level) {
  const float place = std::clamp(level, 0.0F, 1.0F) * static_cast<float>(stops.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  const float weight = place - static_cast<float>(below);
  return stops[below] * (1 - weight) + stops[std::min(below + 1, stops.size() - 1)] * weight;
}

template <class Stop>
std::vector<Stop> resampled(const std::vector<Stop>& stops, std::size_t intervals) {
  std::vector<Stop> others;
  for (std::size_t index = 0; index <= intervals; ++index)
    others.push_back(valueAt(stops, static_cast<float>(index) / static_cast<float>(intervals)));
  return others;
}

std::vector<float> opacitiesShownBy(const ColorsView& colors) {
  return !colors.opacities.empty() ? colors.opacities : std::vector{colors.growsDenser ? 0.0F : 1.0F, 1.0F};
}

/// Where a colour map's levels lie in the plot.
struct Span {
  Span(const HistogramPlot& plot, const SbVec2f& range) : start(plot.xOf(range[0])), end(plot.xOf(range[1])) {}

  float levelAt(float x) const { return end > start ? (x - start) / (end - start) : 0; }
  float xOf(float level) const { return std::lerp(start, end, level); }

  float start;
  float end;
};

/// An end that lies outside the plot has its handle at the edge.
float handleOf(const HistogramPlot& plot, float x) { return std::clamp(x, plot.low().x + 1, plot.high().x - 1); }

/// Sets the opacity curve to the pointer's path since the last frame.
void paint(std::vector<float>& opacities, const HistogramPlot& plot, const Span& span) {
  // Resampling to a multiple of the old interval count keeps the rest of the curve as it is.
  constexpr std::size_t fewestIntervals = 32;
  const std::size_t intervals = std::max<std::size_t>(opacities.size() - 1, 1);
  opacities = resampled(opacities, (fewestIntervals + intervals - 1) / intervals * intervals);
  const auto last = static_cast<float>(opacities.size() - 1);
  const auto stopAt = [&](const ImVec2& at) { return std::lround(std::clamp(span.levelAt(at.x), 0.0F, 1.0F) * last); };
  const ImVec2 to = ImGui::GetMousePos();
  const ImVec2 from = ImGui::IsItemActivated() ? to : to - ImGui::GetIO().MouseDelta;
  const auto [first, second] = std::pair(stopAt(from), stopAt(to));
  for (long stop = std::min(first, second); stop <= std::max(first, second); ++stop) {
    const float part = first == second ? 1 : static_cast<float>(stop - first) / static_cast<float>(second - first);
    const float height = (plot.high().y - std::lerp(from.y, to.y, part)) / (plot.high().y - plot.low().y);
    opacities[stop] = std::round(std::clamp(height, 0.0F, 1.0F) * 200) / 200;
  }
}

void drawCurve(const HistogramPlot& plot, const ColorsView& colors, const Span& span) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const std::vector<float> opacities = opacitiesShownBy(colors);
  const float stride = std::ceil(ems(0.1F));
  std::vector<ImVec2> curve;
  list.PushClipRect(plot.low(), plot.high(), true);
  for (int column = 0; static_cast<float>(column - 1) * stride < plot.high().x - plot.low().x; ++column) {
    const float x = plot.low().x + static_cast<float>(column) * stride;
    const float opacity = std::clamp(valueAt(opacities, span.levelAt(x)), 0.0F, 1.0F);
    curve.emplace_back(x, std::lerp(plot.high().y - 1, plot.low().y + 1, opacity));
    list.AddRectFilled(curve.back(), {x + stride, plot.high().y}, packed(valueAt(colors.ramp, span.levelAt(x)), 0.3F));
  }
  list.AddPolyline(curve.data(), static_cast<int>(curve.size()), IM_COL32_WHITE, 0, ems(0.1F));
  for (const float end : {span.start, span.end}) {
    const float x = handleOf(plot, end);
    const float middle = (plot.low().y + plot.high().y) / 2;
    list.AddLine({x, plot.low().y}, {x, plot.high().y}, accentColor, ems(0.1F));
    list.AddRectFilled({x - ems(0.25F), middle - ems(0.6F)}, {x + ems(0.25F), middle + ems(0.6F)}, accentColor,
                       ems(0.2F));
  }
  list.PopClipRect();
}

Edits drawRange(SbVec2f range, ColorsView& colors, const Histogram& histogram, bool& isHeld) {
  Edits edits;
  const float width = ems(5.5F);
  for (int end = 0; end < 2; ++end) {
    if (end == 1) ImGui::SameLine(ImGui::GetContentRegionMax().x - width);
    ImGui::SetNextItemWidth(width);
    const double step = histogram.isLogarithmic ? range[end] / 100 : (histogram.high - histogram.low) / 500;
    const bool hasChanged =
        ImGui::DragFloat(end == 0 ? "##low" : "##high", &range[end], static_cast<float>(step), 0, 0, "%.5g");
    isHeld |= ImGui::IsItemActive();
    if (hasChanged) colors.range = range;
    const bool isReady = (hasChanged && !ImGui::GetIO().WantTextInput) || ImGui::IsItemDeactivatedAfterEdit();
    if (isReady && range[0] < range[1]) edits = {settingOf(range)};
    tooltip(end == 0 ? "The value of the first colour" : "The value of the last colour");
  }
  return edits;
}

Edits drawButtons(Channel& channel, const ColorsView& colors, const ArrayFacts& array) {
  Edits edits;
  ImGui::SetNextItemWidth(ems(6.5F));
  if (ImGui::BeginCombo("##map", colors.stops.empty() ? colors.map.c_str() : "Own")) {
    for (const std::string& map : colors.maps) {
      if (ImGui::Selectable(map.c_str(), colors.stops.empty() && map == colors.map))
        edits = {{"map", map}, resetOf("colors")};
    }
    ImGui::EndCombo();
  }
  const auto button = [](const char* label, const char* help, bool isOn = false) {
    ImGui::SameLine(0, ImGui::GetStyle().ItemInnerSpacing.x);
    ImGui::PushStyleColor(ImGuiCol_Button, ImGui::GetColorU32(isOn ? ImGuiCol_ButtonActive : ImGuiCol_Button));
    const bool isPressed = ImGui::Button(label);
    ImGui::PopStyleColor();
    tooltip(help);
    return isPressed;
  };
  if (button("Fit", "Choose the range, and a volume's opacity, from the values")) channel.edit(&Editor::fitColors);
  if (button("All", "Follow the least and the greatest value", !colors.range)) edits = {resetOf("range")};
  if (button("Log", "A logarithmic scale", colors.isLogarithmic)) {
    edits = {{"scale", colors.isLogarithmic ? "LINEAR" : "LOG"}};
    if (colors.range && (*colors.range)[0] <= 0) edits.push_back(resetOf("range"));
  }
  if (button("Zoom", "Show the histogram around the range only", array.isZoomed))
    channel.send(&Editor::zoomHistogram, !array.isZoomed);
  if (button("Clear", "Forget the opacity that was drawn")) edits = {resetOf("opacity")};
  return edits;
}

}  // namespace

Edits ColorEditor::dragInPlot(const HistogramPlot& plot, ColorsView& colors, const SbVec2f& range) {
  const Span span(plot, range);
  const float x = ImGui::GetMousePos().x;
  if (!ImGui::IsItemActive() || ImGui::IsItemActivated()) {
    const float toLow = std::abs(x - handleOf(plot, span.start));
    const float toHigh = std::abs(x - handleOf(plot, span.end));
    grip_ = std::min(toLow, toHigh) > ems(0.4F) ? Grip::CURVE : toLow < toHigh ? Grip::LOW_END : Grip::HIGH_END;
  }
  if (grip_ != Grip::CURVE && ImGui::IsItemHovered()) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
  tooltip(numberText(plot.valueAt(x)) +
          (grip_ == Grip::CURVE ? ". Drag to draw the opacity." : ". Drag to move this end."));
  const ImVec2 moved = ImGui::GetIO().MouseDelta;
  if (!ImGui::IsItemActive() || (moved.x == 0 && moved.y == 0 && !ImGui::IsItemActivated())) return {};
  if (grip_ == Grip::CURVE) {
    colors.opacities = opacitiesShownBy(colors);
    const float first = colors.opacities.front();
    paint(colors.opacities, plot, span);
    // All values below the range have the first opacity, and in a volume they would hide the rest.
    if (colors.growsDenser) colors.opacities.front() = std::min(colors.opacities.front(), first);
    return {settingOf(colors.opacities)};
  }
  if (ImGui::IsItemActivated()) return {};
  const float inside = std::clamp(x, plot.low().x, plot.high().x);
  SbVec2f next = range;
  if (grip_ == Grip::LOW_END) next[0] = static_cast<float>(plot.valueAt(std::min(inside, span.end - 1)));
  if (grip_ == Grip::HIGH_END) next[1] = static_cast<float>(plot.valueAt(std::max(inside, span.start + 1)));
  colors.range = next;
  return {settingOf(next)};
}

Edits ColorEditor::drawRamp(const HistogramPlot& plot, ColorsView& colors, const SbVec2f& range) {
  const Span span(plot, range);
  const ImVec2 low = ImGui::GetCursorScreenPos();
  const ImVec2 high(plot.high().x, low.y + ems(1));
  const bool isClicked = ImGui::InvisibleButton("##ramp", high - low);
  tooltip("Click to change the nearest colour");
  ImDrawList& list = *ImGui::GetWindowDrawList();
  for (int column = 0; static_cast<float>(column) < high.x - low.x; ++column) {
    const float x = low.x + static_cast<float>(column);
    list.AddRectFilled({x, low.y}, {x + 1, high.y}, packed(valueAt(colors.ramp, span.levelAt(x))));
  }
  // A named map becomes the user's own with the first change.
  std::vector<SbColor> stops = colors.stops.size() > 1 ? colors.stops : resampled(colors.ramp, 6);
  const auto last = static_cast<float>(stops.size() - 1);
  for (std::size_t stop = 0; stop < colors.stops.size() && last < 32; ++stop) {
    const ImVec2 middle(span.xOf(static_cast<float>(stop) / last), (low.y + high.y) / 2);
    if (middle.x >= low.x && middle.x <= high.x)
      list.AddCircle(middle, ems(0.2F), IM_COL32(0, 0, 0, 170), 0, ems(0.1F));
  }
  if (isClicked) {
    stop_ = static_cast<int>(std::lround(std::clamp(span.levelAt(ImGui::GetMousePos().x), 0.0F, 1.0F) * last));
    ImGui::OpenPopup("picker");
  }
  if (!ImGui::BeginPopup("picker")) return {};
  stop_ = std::min(stop_, static_cast<int>(last));
  bool hasChanged = ImGui::ColorPicker3("##stop", &stops[stop_][0],
                                        ImGuiColorEditFlags_NoSidePreview | ImGuiColorEditFlags_DisplayHex);
  if (ImGui::Button("Twice as many colours")) {
    stops = resampled(stops, 2 * (stops.size() - 1));
    stop_ *= 2;
    hasChanged = true;
  }
  ImGui::EndPopup();
  if (!hasChanged) return {};
  colors.stops = colors.ramp = stops;
  return {settingOf(stops)};
}

void ColorEditor::draw(Channel& channel, const ColorsView& known, const ArrayFacts& array) {
  ImGui::PushID("colors");
  ColorsView colors = drafts_.take(channel, known);
  const auto range = [&] { return colors.range.value_or(array.coloredRange); };
  Edits edits;
  const auto take = [&](const Edits& more) { edits.insert(edits.end(), more.begin(), more.end()); };

  const HistogramPlot plot(array.histogram);
  bool isHeld = ImGui::IsItemActive();
  take(dragInPlot(plot, colors, range()));
  drawCurve(plot, colors, Span(plot, range()));
  take(drawRamp(plot, colors, range()));
  take(drawRange(range(), colors, array.histogram, isHeld));
  take(drawButtons(channel, colors, array));

  if (isHeld) drafts_.hold(colors);
  if (!edits.empty()) drafts_.keepUntil(channel.change(colors.id, edits), colors);
  ImGui::PopID();
}

}  // namespace viewer
