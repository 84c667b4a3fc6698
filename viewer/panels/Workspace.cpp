#include "panels/Workspace.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <algorithm>
#include <cmath>

#include "panels/Bars.h"
#include "panels/Questions.h"
#include "panels/Widgets.h"

namespace viewer {
namespace {

constexpr ImGuiWindowFlags fixedWindow = ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                                         ImGuiWindowFlags_NoBringToFrontOnFocus | ImGuiWindowFlags_NoScrollWithMouse;

void beginPane(const char* name, const ImVec2& corner, const ImVec2& size, const ImVec2& padding,
               ImGuiWindowFlags flags = 0) {
  ImGui::SetNextWindowPos(corner);
  ImGui::SetNextWindowSize(size);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, padding);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowMinSize, {1, 1});
  ImGui::Begin(name, nullptr, fixedWindow | flags);
  ImGui::PopStyleVar(3);
}

/// Returns how far it has been dragged in this frame, in heights of the font.
float splitter(const char* id, const ImVec2& size, bool isUpright) {
  ImGui::InvisibleButton(id, size);
  const bool isInUse = ImGui::IsItemHovered() || ImGui::IsItemActive();
  if (isInUse) ImGui::SetMouseCursor(isUpright ? ImGuiMouseCursor_ResizeEW : ImGuiMouseCursor_ResizeNS);
  const ImVec2 low = ImGui::GetItemRectMin();
  const ImVec2 start = isUpright ? ImVec2(low.x + size.x - 1, low.y) : ImVec2(low.x, std::floor(low.y + size.y / 2));
  ImGui::GetWindowDrawList()->AddLine(start, start + (isUpright ? ImVec2(0, size.y) : ImVec2(size.x, 0)),
                                      isInUse ? accentColor : ImGui::GetColorU32(ImGuiCol_Separator));
  const ImVec2 moved = ImGui::IsItemActive() ? ImGui::GetIO().MouseDelta : ImVec2();
  return (isUpright ? moved.x : moved.y) / ems(1);
}

bool toggleButton(const char* label, bool isOn, float width) {
  ImGui::PushStyleColor(ImGuiCol_Button, ImGui::GetColorU32(isOn ? ImGuiCol_ButtonActive : ImGuiCol_Button));
  const bool isClicked = ImGui::Button(label, {width, 0});
  ImGui::PopStyleColor();
  return isClicked;
}

/// The buttons share the width by their lengths. Each pair is the action's label and the button's text.
void buttonRow(const std::vector<Action>& actions, std::initializer_list<std::pair<const char*, const char*>> buttons) {
  const float gap = ImGui::GetStyle().ItemInnerSpacing.x;
  float spare = ImGui::GetContentRegionAvail().x + gap;
  for (const auto& [label, shown] : buttons) spare -= ImGui::CalcTextSize(shown).x + gap;
  for (const auto& [label, shown] : buttons) {
    const Action& action = actions.at(std::ranges::find(actions, label, &Action::label) - actions.begin());
    if (shown != buttons.begin()->second) ImGui::SameLine(0, gap);
    ImGui::BeginDisabled(!action.isEnabled);
    const float width = std::max(ImGui::CalcTextSize(shown).x + spare / static_cast<float>(buttons.size()), 1.0F);
    if (toggleButton(shown, action.isChecked, width)) action.run();
    ImGui::EndDisabled();
    tooltip(action.label);
  }
}

/// Whether the input saves or leaves the scene, and means nothing to a text field.
bool endsTyping(const Input& input) {
  const auto* key = std::get_if<KeyChange>(&input);
  if (!key) return std::holds_alternative<Drop>(input) || std::holds_alternative<CloseRequest>(input);
  const bool isForFiles = key->key == 'S' || key->key == 'O' || key->key == 'E' || key->key == 'Q';
  return key->action == GLFW_PRESS && (key->modifiers & GLFW_MOD_CONTROL) != 0 && isForFiles;
}

/// A field applies what has been typed into it, and a menu closes.
void dropFocus() { ImGui::SetWindowFocus(nullptr); }

}  // namespace

std::string Workspace::titleFor(const std::string& path, bool isEdited) {
  const std::filesystem::path whole(path);
  const std::string name = (whole.has_filename() ? whole : whole.parent_path()).filename();
  return "ivcuda" + (name.empty() ? "" : " - " + name) + (isEdited ? " *" : "");
}

std::string Workspace::title() const {
  const Snapshot& scene = channel_.scene();
  return titleFor(scene.opening == 0 ? firstPath_ : scene.path, scene.isEdited);
}

bool Workspace::showsOtherWork(const Report& report) const { return showsPanels_ && workText(report) != work_; }

bool Workspace::showsNotice() const {
  const Notice& notice = channel_.scene().notice;
  return notice.kind != Notice::Kind::NEWS && notice.serial != dismissedNotice_;
}

void Workspace::takeKey(const KeyChange& key, const std::vector<Action>& actions) {
  const bool isEscape = key.key == GLFW_KEY_ESCAPE && key.action == GLFW_PRESS;
  if (hasPopup_) {
    if (isEscape && dialogs_.empty()) dropFocus();
  } else if (isEscape && !channel_.report().isStopped && !workText(channel_.report()).empty()) {
    channel_.stopWork();
  } else if (isEscape && picture_.drawsRuler) {
    picture_.drawsRuler = false;
  } else if (isEscape && showsNotice()) {
    dismissedNotice_ = channel_.scene().notice.serial;
  } else {
    runByKey(actions, key);
  }
}

void Workspace::take(const Input& input, const std::vector<Action>& actions) {
  if (isTyping_ && dialogs_.empty() && endsTyping(input)) {
    dropFocus();
    afterTyping_ = input;
  } else if (const auto* key = std::get_if<KeyChange>(&input)) {
    if (!isTyping_ && !ImGui::IsAnyItemActive()) takeKey(*key, actions);
  } else if (const auto* drop = std::get_if<Drop>(&input)) {
    dialogs_.clear();
    open(drop->path);
  } else if (std::holds_alternative<CloseRequest>(input)) {
    dialogs_.clear();
    leave([this] { hasQuit_ = true; });
  } else if (const auto* focus = std::get_if<FocusChange>(&input); focus && focus->hasFocus) {
    channel_.send(&Editor::checkFilesNow);
  }
}

void Workspace::drawMenuBar(const std::vector<Action>& actions) {
  if (!ImGui::BeginMenuBar()) return;
  drawMenus(actions);
  if (const std::optional<Timeline>& timeline = channel_.scene().timeline) {
    ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX() + ems(1), std::round(ems(panelEms_))));
    timeBar_.draw(channel_, *timeline);
  }
  ImGui::EndMenuBar();
}

void Workspace::drawLists(const ImVec2& room) {
  if (ImGui::BeginTabBar("lists")) {
    for (const bool isTree : {false, true}) {
      if (!isTree && channel_.scene().layers.empty()) continue;
      if (!ImGui::BeginTabItem(isTree ? "Scene graph" : "Data", nullptr,
                               isTree == showsTree() ? ImGuiTabItemFlags_SetSelected : 0)) {
        if (ImGui::IsItemClicked()) wantsTree_ = isTree;
        continue;
      }
      ImGui::EndTabItem();
    }
    ImGui::EndTabBar();
  }
  const float needed = showsTree() ? tree_.height() : LayerPanel::height(channel_.scene());
  const float usual = std::min(std::max(needed, 6 * ImGui::GetTextLineHeightWithSpacing()), room.y * 0.36F);
  const float height = treeEms_ ? std::clamp(ems(*treeEms_), 1.0F, std::max(room.y - ems(9), 1.0F)) : usual;
  ImGui::BeginChild(showsTree() ? "tree" : "layers", {room.x, height});
  showsTree() ? tree_.draw(channel_) : layers_.draw(channel_);
  ImGui::EndChild();
  if (const float moved = splitter("##tree", {room.x, ems(0.3F)}, false); moved != 0)
    treeEms_ = height / ems(1) + moved;
}

float Workspace::drawTable(const ImVec2& corner, const ImVec2& room) {
  const float height = std::round(std::min(ems(tableEms_), room.y * 0.8F));
  beginPane("table", corner + ImVec2(0, room.y - height), {room.x, height}, {ImGui::GetStyle().WindowPadding.x, 2});
  tableEms_ = std::max(
      height / ems(1) - splitter("##table", {std::max(ImGui::GetContentRegionAvail().x, 1.0F), ems(0.3F)}, false),
      6.0F);
  const TablePanel::Wish wish = table_.draw(channel_);
  ImGui::End();
  if (wish == TablePanel::Wish::EXPORT) exportTable();
  if (wish == TablePanel::Wish::CLOSE) closedTable_ = channel_.scene().table->id;
  return height;
}

void Workspace::drawSidePanel(const std::vector<Action>& actions) {
  const float margin = ImGui::GetStyle().WindowPadding.x;
  const ImVec2 whole = ImGui::GetWindowSize();
  const float width = std::max(whole.x - 2 * margin, 1.0F);
  buttonRow(actions,
            {{"Add a filter…", "Add a filter…"}, {"Show as…", "Show as…"}, {"Add a mask or other data…", "Add data…"}});
  buttonRow(actions, {{"Three slices", "Slices"},
                      {"Draw a ruler", "Ruler"},
                      {"Measure the objects", "Measure"},
                      {"Axes", "Axes"},
                      {"Scale bar", "Scale bar"}});
  drawLists({width, whole.y});
  ImGui::BeginChild("inspector", {width, 0});
  inspector_.draw(channel_, [this] { exportProfile(); });
  ImGui::EndChild();

  ImGui::SetCursorPos({whole.x - margin, 0});
  ImGui::PushClipRect(ImGui::GetWindowPos(), ImGui::GetWindowPos() + whole, false);
  panelEms_ = std::clamp(panelEms_ + splitter("##panel", {margin, whole.y}, true), 14.0F, 60.0F);
  ImGui::PopClipRect();
}

/// Draws over the top of the picture, whose ImGui window must be the current one.
void Workspace::drawBanners() {
  const Snapshot& scene = channel_.scene();
  const bool hasNotice = showsNotice();
  const bool isUntrusted = !scene.untrustedSources->empty() && dialogs_.empty();
  const bool isEmpty = scene.opening > 0 && scene.outline->empty();
  if (!hasNotice && !scene.hasChangedOnDisk && !isUntrusted && !isEmpty) return;
  const float width = std::min(ImGui::GetWindowWidth() - ems(1), ems(42));
  if (width < ems(12)) return;
  ImGui::SetNextWindowPos(ImGui::GetWindowPos() + ImVec2(ImGui::GetWindowWidth() / 2, ems(0.5F)), ImGuiCond_Always,
                          {0.5F, 0});
  ImGui::SetNextWindowSize({width, 0});
  ImGui::Begin("banners", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoFocusOnAppearing);
  if (hasNotice) {
    wrappedText(scene.notice.text, scene.notice.kind == Notice::Kind::FAILURE ? failureColor : warningColor);
    if (ImGui::Button("Close (Escape)")) dismissedNotice_ = scene.notice.serial;
  }
  if (scene.hasChangedOnDisk) {
    wrappedText("The file has changed on disk, and you have changes too.", warningColor);
    if (ImGui::Button("Reload it, and discard mine")) channel_.send(&Editor::reload);
    ImGui::SameLine();
    if (ImGui::Button("Keep mine")) channel_.send(&Editor::keepEdits);
  }
  if (isUntrusted) {
    wrappedText("The scene's source code has not been run.", warningColor);
    if (ImGui::Button("Look at it…")) dialogs_.push_back(std::make_unique<TrustDialog>(scene));
  }
  if (isEmpty) wrappedText("Drop a scan, an image or a scene here, or press Ctrl+O. F1 lists the keys.");
  ImGui::End();
}

void Workspace::drawDialog() {
  const Snapshot& scene = channel_.scene();
  if (!scene.untrustedSources->empty() && dialogs_.empty() &&
      std::exchange(askedTrustOf_, scene.opening) != scene.opening)
    dialogs_.push_back(std::make_unique<TrustDialog>(scene));
  if (dialogs_.empty()) return closeDialog();
  // The dialog may open another while it is drawn.
  Dialog& dialog = *dialogs_.back();
  beginDialog(dialog.title(), dialog.widthInEms());
  ImGui::PushID(&dialog);
  const bool stays = dialog.draw(channel_);
  ImGui::PopID();
  ImGui::EndPopup();
  if (!stays) std::erase_if(dialogs_, [&](const auto& other) { return other.get() == &dialog; });
}

void Workspace::reportState(bool showsPanels) {
  if (std::exchange(showsPanels_, showsPanels) != showsPanels) channel_.send(&Editor::setStudying, showsPanels);
  const bool isDragging = ImGui::IsAnyItemActive() && ImGui::IsAnyMouseDown();
  if (std::exchange(isInteractive_, isDragging) != isDragging) channel_.send(&Editor::setInteractive, isDragging);
}

std::vector<Command> Workspace::draw(const Report& report, const std::vector<Input>& input) {
  const Snapshot& next = *report.snapshot;
  const Snapshot& last = channel_.scene();
  isSettling_ = next.outline != last.outline || next.notice.serial != last.notice.serial ||
                next.hasChangedOnDisk != last.hasChangedOnDisk || next.array.has_value() != last.array.has_value() ||
                next.table != last.table || next.pickedLabel != last.pickedLabel;
  const Dialog* dialogBefore = dialogs_.empty() ? nullptr : dialogs_.back().get();
  channel_.beginFrame(report, ImGui::IsAnyItemActive());
  work_ = workText(report);
  const std::vector<Action> all = actions();
  if (const std::optional<Input> waiting = std::exchange(afterTyping_, {})) {
    isTyping_ = false;
    take(*waiting, all);
  }
  for (const Input& one : input) take(one, all);

  const ImVec2 whole = ImGui::GetIO().DisplaySize;
  const bool showsPanels = wantsPanels_.value_or(whole.x >= ems(2 * panelEms_) && whole.y >= ems(20));
  const float bar = showsPanels ? ImGui::GetFrameHeight() : 0;
  const float side = showsPanels ? std::round(std::min(ems(panelEms_), whole.x * 0.8F)) : 0;
  const float height = std::max(whole.y - 2 * bar, 1.0F);
  if (showsPanels) {
    beginPane("menus", {0, 0}, {whole.x, bar}, ImGui::GetStyle().WindowPadding, ImGuiWindowFlags_MenuBar);
    drawMenuBar(all);
    ImGui::End();
    beginPane("side", {0, bar}, {side, height}, ImGui::GetStyle().WindowPadding);
    drawSidePanel(all);
    ImGui::End();
    beginPane("status", {0, bar + height}, {whole.x, bar},
              {ImGui::GetStyle().WindowPadding.x, ImGui::GetStyle().FramePadding.y});
    drawStatusLine(channel_, isWriting());
    ImGui::End();
  }
  const float below = showsPanels && showsTable() ? drawTable({side, bar}, {whole.x - side, height}) : 0;
  beginPane("picture", {side, bar}, {whole.x - side, height - below}, {0, 0});
  picture_.draw(channel_, showsPanels);
  drawBanners();
  ImGui::End();
  drawDialog();

  const bool hasOtherDialog = (dialogs_.empty() ? nullptr : dialogs_.back().get()) != dialogBefore;
  const bool hasPressedKey =
      std::ranges::any_of(input, [](const Input& one) { return std::holds_alternative<KeyChange>(one); });
  // A key that is not typed into a field may move the focus to a field.
  constexpr int framesToFocus = 3;
  const bool movesFocus = hasOtherDialog || (hasPressedKey && (!isTyping_ || wasEnterPressed()));
  framesUntilFocus_ = movesFocus ? framesToFocus : std::max(framesUntilFocus_ - 1, 0);
  isSettling_ |= movesFocus;
  isTyping_ = ImGui::GetIO().WantTextInput;
  hasPopup_ = !dialogs_.empty() || ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
  reportState(showsPanels);
  return channel_.endFrame();
}

}  // namespace viewer
