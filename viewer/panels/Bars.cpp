#include "panels/Bars.h"

#include <algorithm>

#include "panels/Widgets.h"

namespace viewer {
namespace {

void addPart(const std::string& words, const std::string& help, ImU32 color = dimColor()) {
  text(words, color);
  tooltip(help);
  ImGui::SameLine(0, ems(1.3F));
}

void addFailures(Channel& channel) {
  const Snapshot& scene = channel.scene();
  const auto hasFailed = [](const auto& entry) { return !entry.second.error.empty() && !entry.second.failedUpstream; };
  const auto count = std::ranges::count_if(scene.runs, hasFailed);
  if (count == 0) return;
  const auto& [id, run] = *std::ranges::find_if(scene.runs, hasFailed);
  text(std::to_string(count) + (count == 1 ? " node has failed" : " nodes have failed"), failureColor);
  if (ImGui::IsItemClicked()) channel.select(id);
  tooltip(run.error + "\nClick to select it.");
  ImGui::SameLine(0, ems(1.3F));
}

}  // namespace

std::string workText(const Report& report) {
  using namespace std::chrono_literals;
  if (report.isStopped) return "stopped, until the next edit";
  if (!report.activity.empty()) return report.activity;
  const auto spent = report.busySince ? std::chrono::steady_clock::now() - *report.busySince : 0s;
  return spent < 500ms ? "" : spent < 2s ? "working" : "working, for " + std::to_string(spent / 1s) + " s";
}

void drawStatusLine(Channel& channel, bool isWriting) {
  const Snapshot& scene = channel.scene();
  // During long work the readout would describe a place that the pointer has left.
  if (!scene.readout.empty() && workText(channel.report()).empty()) {
    addPart(scene.readout, "", 0);
  } else if (!scene.device.empty()) {
    addPart(scene.device, "The device that computes");
    if (scene.hasInterop) {
      addPart(*scene.hasInterop ? "interop" : "no interop",
              *scene.hasInterop ? "Kernels write straight into OpenGL's memory"
                                : "Results reach OpenGL through host memory. ivcuda devices tells why.");
    }
    if (scene.frameMilliseconds)
      addPart("frame " + millisecondsText(*scene.frameMilliseconds), "Computing and drawing the last picture");
    addPart(bytesText(scene.bytesHeld) + " of " + bytesText(scene.budget),
            "What arrays and work areas hold, and the budget");
  }
  if (scene.isPreview)
    addPart("preview", "Filters have run on coarser data, until the full result is there or you zoom in", warningColor);
  if (scene.isSharpening) addPart("loading", "Finer bricks are being read", warningColor);
  if (scene.lacksRoom)
    addPart("coarse", "No finer level of this view fits the budget; zoom in to see more", warningColor);
  addFailures(channel);
  std::string work = workText(channel.report());
  if (!work.empty() && !channel.report().isStopped) work += " (Escape stops it)";
  if (isWriting && !work.empty()) work += "; the file is not written yet";
  text(!work.empty()                             ? work
       : scene.notice.kind == Notice::Kind::NEWS ? scene.notice.text
                                                 : "",
       work.empty() ? 0 : warningColor);
}

void TimeBar::draw(Channel& channel, const Timeline& timeline) {
  if (ImGui::Button(timeline.isPlaying ? "Pause###play" : "Play###play", {ems(3.8F), 0}))
    channel.send(&Editor::togglePause);
  if (ImGui::ArrowButton("##back", ImGuiDir_Left)) channel.edit(&Editor::stepTime, -1);
  tooltip("Step back (comma)");
  if (ImGui::ArrowButton("##on", ImGuiDir_Right)) channel.edit(&Editor::stepTime, 1);
  tooltip("Step on (full stop)");

  const bool isSeries = timeline.kind == Timeline::Kind::FRAMES;
  const std::string format = isSeries ? "frame %.0f of 0 to " + numberText(timeline.end, 10)
                             : timeline.kind == Timeline::Kind::STEPS ? "step %.0f"
                                                                      : "%.2f s";
  float position = positions_.take(channel, static_cast<float>(timeline.position));
  ImGui::SetNextItemWidth(std::max(ImGui::GetContentRegionAvail().x - ems(isSeries ? 5 : 0.5F), 1.0F));
  if (ImGui::SliderFloat("##time", &position, 0, static_cast<float>(timeline.end), format.c_str()))
    positions_.keepUntil(channel.edit(&Editor::seek, position), position);
  if (!isSeries) return;
  float rate = timeline.framesPerSecond;
  ImGui::SetNextItemWidth(ems(4.2F));
  if (ImGui::DragFloat("##rate", &rate, 0.2F, 1, 120, "%.0f /s")) channel.send(&Editor::setFrameRate, rate);
  tooltip("Frames a second. Drag it.");
}

}  // namespace viewer
