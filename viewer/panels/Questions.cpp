#include "panels/Questions.h"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <utility>

#include "panels/Look.h"
#include "panels/Widgets.h"

namespace viewer {
namespace {

class Leaving final : public Dialog {
 public:
  Leaving(std::function<void()> save, std::function<void()> leave)
      : Dialog("Unsaved changes", 30), save_(std::move(save)), leave_(std::move(leave)) {}

  bool draw(Channel& channel) override {
    const Snapshot& scene = channel.scene();
    const std::string name = std::filesystem::path(scene.path).filename();
    wrappedText("The scene " + (name.empty() ? "" : "of " + name + ' ') + "has changes that are not saved.");
    if (hasTriedSaving_ && scene.notice.kind == Notice::Kind::FAILURE) wrappedText(scene.notice.text, failureColor);
    if (ImGui::Button("Save (Enter)") || wasEnterPressed()) {
      hasTriedSaving_ = true;
      save_();
    }
    ImGui::SameLine();
    if (ImGui::Button("Discard them (Ctrl+D)") || (ImGui::GetIO().KeyCtrl && wasLetterPressed('D')) ||
        !channel.mayBeEdited()) {
      leave_();
      return false;
    }
    ImGui::SameLine();
    return !ImGui::Button("Cancel") && !wasPressed(ImGuiKey_Escape);
  }

 private:
  std::function<void()> save_;
  std::function<void()> leave_;
  bool hasTriedSaving_ = false;
};

std::string simplified(std::string words) {
  std::erase(words, ' ');
  std::ranges::transform(words, words.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return words;
}

/// Offers whose names match come before those whose summaries match.
std::vector<Offer> matching(std::vector<Offer> offers, const std::string& typed) {
  const auto has = [&](const std::string& words) {
    return simplified(words).find(simplified(typed)) != std::string::npos;
  };
  std::erase_if(offers, [&](const Offer& offer) { return !has(offer.name) && !has(offer.summary); });
  std::ranges::stable_partition(offers, [&](const Offer& offer) { return has(offer.name); });
  return offers;
}

class Choosing final : public Dialog {
 public:
  Choosing(const std::string& title, std::vector<Offer> Snapshot::* offers, void (Editor::*add)(const std::string&))
      : Dialog(title, 42), offers_(offers), add_(add) {}

  bool draw(Channel& channel) override {
    if (!ImGui::IsAnyItemActive() && !ImGui::IsMouseDown(ImGuiMouseButton_Left)) ImGui::SetKeyboardFocusHere();
    ImGui::SetNextItemWidth(-1);
    if (ImGui::InputTextWithHint("##search", "Type to search", &typed_)) current_ = 0;
    const std::vector<Offer> offers = matching(channel.scene().*offers_, typed_);
    current_ += (wasPressed(ImGuiKey_DownArrow) ? 1 : 0) - (wasPressed(ImGuiKey_UpArrow) ? 1 : 0);
    current_ = std::max(std::min(current_, static_cast<int>(offers.size()) - 1), 0);
    // Remember Enter, since the list may arrive only after a slow frame.
    isEntered_ |= wasEnterPressed();
    bool isChosen = isEntered_ && !offers.empty();
    isEntered_ &= (channel.scene().*offers_).empty();
    for (int index = 0; index < std::ssize(offers); ++index) {
      if (ImGui::Selectable(offers[index].name.c_str(), index == current_, ImGuiSelectableFlags_DontClosePopups)) {
        current_ = index;
        isChosen = true;
      }
      ImGui::SameLine(ems(8));
      text(offers[index].summary, dimColor());
    }
    if (offers.empty())
      text((channel.scene().*offers_).empty() ? "This needs an array: select one, or a shape that shows one."
                                              : "Nothing matches.",
           dimColor());
    if (isChosen) channel.edit(add_, offers[current_].name);
    return !ImGui::Button("Cancel") && !isChosen && !wasPressed(ImGuiKey_Escape);
  }

 private:
  std::vector<Offer> Snapshot::* offers_;
  void (Editor::*add_)(const std::string&);
  std::string typed_;
  int current_ = 0;
  bool isEntered_ = false;
};

class KeyList final : public Dialog {
 public:
  explicit KeyList(std::vector<KeyHelp> rows) : Dialog("Keys and the mouse", 58), rows_(std::move(rows)) {}

  bool draw(Channel& /*channel*/) override {
    const std::size_t columns = ImGui::GetWindowWidth() < ems(50) ? 1 : 2;
    const std::size_t length = (rows_.size() + columns - 1) / columns;
    for (std::size_t row = 0; row < length; ++row) {
      for (std::size_t index = row; index < rows_.size(); index += length) {
        const float left = index == row ? 0 : ems(30);
        if (index != row) ImGui::SameLine(left);
        text(rows_[index].keys, accentColor);
        ImGui::SameLine(left + ems(10));
        text(rows_[index].meaning);
      }
    }
    return !ImGui::Button("Close") && !wasPressed(ImGuiKey_Escape);
  }

 private:
  std::vector<KeyHelp> rows_;
};

}  // namespace

std::unique_ptr<Dialog> askBeforeLeaving(std::function<void()> save, std::function<void()> leave) {
  return std::make_unique<Leaving>(std::move(save), std::move(leave));
}

std::unique_ptr<Dialog> askForOffer(const std::string& title, std::vector<Offer> Snapshot::* offers,
                                    void (Editor::*add)(const std::string&)) {
  return std::make_unique<Choosing>(title, offers, add);
}

std::unique_ptr<Dialog> showKeys(std::vector<KeyHelp> rows) { return std::make_unique<KeyList>(std::move(rows)); }

TrustDialog::TrustDialog(const Snapshot& scene)
    : Dialog("This scene has source code", 58), shown_(scene.untrustedSources) {}

/// Wraps lines, so that no code can hide beyond the right edge. ImGui's own wrapping would draw all of a long text,
/// which is more than ImGui can handle.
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
