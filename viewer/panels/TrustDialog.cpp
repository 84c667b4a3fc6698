#include "panels/TrustDialog.h"

#include <algorithm>

#include "panels/Look.h"
#include "panels/Widgets.h"

namespace viewer {

TrustDialog::TrustDialog(const Snapshot& scene)
    : Dialog("This scene has source code", 58), shown_(scene.untrustedSources) {}

/// No code may hide beyond the right edge. ImGui's own wrapping would draw all of a long text, which is too much for
/// it.
void TrustDialog::breakIntoRows(int columns) {
  rows_.clear();
  const auto add = [&](const std::string& words, bool isTitle) {
    rows_.push_back({"", isTitle});
    int column = 0;
    for (const char letter : words) {
      const bool continuesCharacter = (letter & 0xc0) == 0x80;
      if (letter == '\n' || (!continuesCharacter && ++column > columns)) {
        rows_.push_back({"", isTitle});
        column = letter == '\n' ? 0 : 1;
      }
      if (letter != '\n') rows_.back().text += letter == '\t' ? ' ' : letter;
    }
  };
  for (const SourceView& source : *shown_) {
    add(source.title, true);
    add(source.text, false);
  }
}

void TrustDialog::drawSources() {
  const float height = std::clamp(ImGui::GetIO().DisplaySize.y - ems(10), ems(2), ems(28));
  ImGui::BeginChild("sources", {0, height}, true, ImGuiWindowFlags_AlwaysVerticalScrollbar);
  ImGui::PushFont(codeFont());
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  const int columns = std::max(static_cast<int>(ImGui::GetContentRegionAvail().x / ImGui::CalcTextSize("W").x), 8);
  if (std::exchange(columns_, columns) != columns) breakIntoRows(columns);
  ImGuiListClipper clipper;
  for (clipper.Begin(static_cast<int>(rows_.size())); clipper.Step();) {
    for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row)
      text(rows_[row].text, rows_[row].isTitle ? accentColor : 0);
  }
  ImGui::PopStyleVar();
  ImGui::PopFont();
  ImGui::EndChild();
}

bool TrustDialog::draw(Channel& channel) {
  const Snapshot& scene = channel.scene();
  if (scene.untrustedSources != shown_ && *scene.untrustedSources != *shown_) return false;
  wrappedText(
      "Source runs with all your rights: it can read, change and send your files. Run it only if you trust "
      "whoever wrote " +
      scene.path + ". It then also runs when that file changes, until you open another.");
  drawSources();
  if (ImGui::Button("Do not run it (Escape)") || wasPressed(ImGuiKey_Escape)) return false;
  ImGui::SameLine();
  if (!ImGui::Button("Trust and run it (Ctrl+Enter)") && !(ImGui::GetIO().KeyCtrl && wasEnterPressed())) return true;
  channel.send(&Editor::trust, *shown_);
  return false;
}

}  // namespace viewer
