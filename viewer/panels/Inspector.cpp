#include "panels/Inspector.h"

#include "panels/TablePanel.h"
#include "panels/Widgets.h"

namespace viewer {
namespace {

std::string sizeText(const inventor_cuda::Layout& layout) {
  const auto [width, height, depth] = layout.dimensions;
  std::string size = std::to_string(width);
  if (height != 1 || depth != 1) size += " × " + std::to_string(height);
  if (depth != 1) size += " × " + std::to_string(depth);
  const std::string components = layout.components > 1 ? std::to_string(layout.components) + " × " : "";
  return size + " of " + components + nameOf(layout.type) + ", " +
         bytesText(static_cast<std::int64_t>(layout.byteCount()));
}

void drawStatistics(const inventor_cuda::Statistics& all) {
  const float left = ImGui::GetCursorPosX();
  const float half = ImGui::GetContentRegionAvail().x / 2;
  const auto figure = [&](const char* name, double value, bool isSecond) {
    if (isSecond) ImGui::SameLine(left + half);
    text(name, dimColor());
    ImGui::SameLine(left + (isSecond ? half : 0) + ems(3));
    text(numberText(value, 6));
  };
  figure("min", all.min, false);
  figure("max", all.max, true);
  figure("mean", all.mean, false);
  figure("σ", all.stddev, true);
  if (all.nanCount > 0) text(std::to_string(all.nanCount) + " are NaN", warningColor);
}

void drawPlainHistogram(const Histogram& histogram) {
  const HistogramPlot plot(histogram);
  tooltip(numberText(plot.valueAt(ImGui::GetMousePos().x)));
  const std::string high = numberText(histogram.high);
  text(numberText(histogram.low), dimColor());
  ImGui::SameLine(ImGui::GetContentRegionMax().x - ImGui::CalcTextSize(high.c_str()).x);
  text(high, dimColor());
}

void drawSimulation(Channel& channel, const SimulationView& simulation) {
  if (ImGui::Button(simulation.isPlaying ? "Pause###play" : "Play###play", {ems(3.5F), 0}))
    channel.send(&Editor::playSimulation, !simulation.isPlaying);
  ImGui::SameLine();
  if (ImGui::Button("Step")) channel.send(&Editor::stepSimulation);
  ImGui::SameLine();
  if (ImGui::Button("Restart")) channel.send(&Editor::restartSimulation);
  ImGui::SameLine();
  text("step " + std::to_string(simulation.stepCount));
}

}  // namespace

void Inspector::drawHeading(Channel& channel, const Inspection& object) {
  std::string name = names_.take(channel, object.name);
  ImGui::SetNextItemWidth(
      std::max(ImGui::GetContentRegionAvail().x - ImGui::CalcTextSize(object.type.c_str()).x - ems(0.5F), ems(5)));
  if (std::exchange(wantsNameFocus_, false)) focusNextItem();
  ImGui::InputTextWithHint("##name", "(no name)", &name, ImGuiInputTextFlags_AutoSelectAll);
  if (ImGui::IsItemActive()) names_.hold(name);
  if (ImGui::IsItemDeactivatedAfterEdit()) names_.keepUntil(channel.edit(&Editor::rename, object.id, name), name);
  ImGui::SameLine();
  text(object.type, dimColor());
  if (!object.summary.empty()) wrappedText(object.summary, dimColor());

  if (!object.includedFrom.empty()) wrappedText("To change it, open " + object.includedFrom, warningColor);
  const auto run = channel.scene().runs.find(object.id);
  if (run != channel.scene().runs.end() && !run->second.error.empty())
    wrappedText(run->second.error, run->second.failedUpstream ? warningColor : failureColor);
}

void Inspector::drawArray(Channel& channel, const Inspection& object, const ArrayFacts& array) {
  ImGui::Separator();
  if (!array.problem.empty()) return wrappedText(array.name + ": " + array.problem, dimColor());
  wrappedText((array.id == object.id ? "" : array.name + ": ") + sizeText(array.layout));
  if (!array.isOfChannel) drawStatistics(array.statistics);
  if (!array.remark.empty()) wrappedText(array.remark, dimColor());
  if (array.histogram.counts.empty()) return;
  object.colors ? colors_.draw(channel, *object.colors, array) : drawPlainHistogram(array.histogram);
}

void Inspector::draw(Channel& channel, const std::function<void()>& exportProfile) {
  const Snapshot& scene = channel.scene();
  if (!scene.selection) {
    if (!scene.outline->empty()) wrappedText("Select a node above, or click in the picture.", dimColor());
    return;
  }
  const Inspection& object = *scene.selection;
  // What is half typed must not land in the next node's field of the same name.
  ImGui::PushID(std::to_string(static_cast<std::uintptr_t>(object.id)).c_str());
  ImGui::BeginDisabled(!object.includedFrom.empty());
  drawHeading(channel, object);
  fields_.draw(channel, object);
  ImGui::EndDisabled();
  if (object.simulation) drawSimulation(channel, *object.simulation);
  if (scene.profile && scene.profile->id == object.id) {
    ImGui::Separator();
    drawProfile(*scene.profile);
    if (ImGui::Button("Export the profile…")) exportProfile();
  } else if (scene.array && scene.array->layout.description.meaning != inventor_cuda::Meaning::TABLE) {
    drawArray(channel, object, *scene.array);
  }
  ImGui::PopID();
}

}  // namespace viewer
