#include "panels/TimeBar.h"

#include <algorithm>

#include "panels/Widgets.h"

namespace viewer {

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
