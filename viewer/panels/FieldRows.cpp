#include "panels/FieldRows.h"

#include <algorithm>

#include "panels/ValueEditors.h"
#include "panels/Widgets.h"

namespace viewer {
namespace {

using Kind = FieldView::Kind;

void drawName(Channel& channel, ObjectId id, const FieldView& field, float width) {
  ImGui::AlignTextToFramePadding();
  const ImVec2 start = ImGui::GetCursorScreenPos();
  ImGui::PushClipRect(start, start + ImVec2(width - ems(0.2F), ems(2)), true);
  text(field.name, !field.driver.empty() ? accentColor : field.isSet ? 0 : dimColor());
  tooltip((field.help.empty() ? "" : field.help + '\n') + field.name +
          (!field.driver.empty() ? " is driven by " + field.driver + ". Changing it ends that."
           : field.isSet         ? " is set. Right-click to reset it."
                                 : " has its default."));
  ImGui::PopClipRect();
  if (field.kind == Kind::NODE || !ImGui::BeginPopupContextItem("menu")) return;
  if (ImGui::MenuItem("Reset to the default")) channel.change(id, {{field.name, "", {}, FieldEdit::Action::RESET}});
  ImGui::EndPopup();
}

void drawNodeChoice(Channel& channel, ObjectId id, const FieldView& field, float width) {
  const float buttonWidth = ImGui::GetFrameHeight() + ImGui::GetStyle().ItemInnerSpacing.x;
  ImGui::SetNextItemWidth(width - (field.node == ObjectId::NONE ? 0 : buttonWidth));
  if (ImGui::BeginCombo("##node", field.values[0].text.c_str())) {
    if (ImGui::Selectable("(none)", field.node == ObjectId::NONE))
      channel.edit(&Editor::link, id, field.name, ObjectId::NONE);
    if (field.takesColorMap && ImGui::Selectable("(a new one)")) channel.edit(&Editor::linkNewColorMap, id, field.name);
    for (const NodeChoice& choice : field.nodes) {
      ImGui::PushID(static_cast<int>(&choice - field.nodes.data()));
      if (selectableText(choice.label, choice.id == field.node)) channel.edit(&Editor::link, id, field.name, choice.id);
      ImGui::PopID();
    }
    ImGui::EndCombo();
  }
  if (field.node == ObjectId::NONE) return;
  ImGui::SameLine(0, ImGui::GetStyle().ItemInnerSpacing.x);
  if (ImGui::ArrowButton("##select", ImGuiDir_Right)) channel.select(field.node);
  tooltip("Select it");
}

const FieldView* firstToType(const std::vector<FieldView>& fields) {
  auto found =
      std::ranges::find_if(fields, [](const FieldView& field) { return field.slider || field.name == "expression"; });
  if (found == fields.end()) {
    found = std::ranges::find_if(fields, [](const FieldView& field) {
      return !field.isRare && (field.kind == Kind::REALS || field.kind == Kind::INTEGERS || field.kind == Kind::STRING);
    });
  }
  return found == fields.end() ? nullptr : &*found;
}

}  // namespace

void FieldRows::drawValue(Channel& channel, ObjectId id, const FieldView& field, int index, float width) {
  FieldValue value = drafts_.take(channel, field.values[index]);
  const ValueOutcome outcome = editValue(field, value, width);
  if (outcome.isHeld) drafts_.hold(value);
  if (!outcome.isReady) return;
  const std::optional<int> item = field.count ? std::optional(field.first + index) : std::nullopt;
  drafts_.keepUntil(channel.change(id, {{field.name, value.text, item}}), value);
}

void FieldRows::drawList(Channel& channel, ObjectId id, const FieldView& field) {
  const ImVec2 button(ImGui::GetFrameHeight(), 0);
  const float gap = ImGui::GetStyle().ItemInnerSpacing.x;
  const float width = ImGui::GetContentRegionAvail().x - button.x - gap;
  const int count = field.count.value_or(0);
  ImGui::BeginGroup();
  if (int first = field.first; count > FieldView::pageLength) {
    ImGui::SetNextItemWidth(width);
    const std::string format = "from %d, of " + std::to_string(count);
    if (ImGui::SliderInt("##page", &first, 0, count - FieldView::pageLength, format.c_str()))
      channel.send(&Editor::showPage, field.name, first);
  }
  for (int index = 0; index < std::ssize(field.values); ++index) {
    ImGui::PushID(field.first + index);
    drawValue(channel, id, field, index, width);
    if (ImGui::BeginPopupContextItem("menu")) {
      if (ImGui::MenuItem("Remove this value"))
        channel.change(id, {{field.name, "", field.first + index, FieldEdit::Action::REMOVE}});
      ImGui::EndPopup();
    }
    ImGui::PopID();
  }
  if (count > 0) ImGui::SameLine(0, gap);
  if (ImGui::Button("+", button)) {
    channel.change(id, {{field.name, "", {}, FieldEdit::Action::APPEND}});
    channel.send(&Editor::showPage, field.name, count);
  }
  tooltip("Add a value. Right-click one to remove it.");
  ImGui::EndGroup();
}

void FieldRows::drawRow(Channel& channel, ObjectId id, const FieldView& field, bool takesFocus) {
  const float left = ImGui::GetCursorPosX();
  const float nameWidth = ImGui::GetContentRegionAvail().x * 0.3F;
  drawName(channel, id, field, isWide(field) ? nameWidth * 3 : nameWidth);
  if (!isWide(field)) ImGui::SameLine(left + nameWidth);
  const float width =
      ImGui::GetContentRegionAvail().x -
      (field.unit.empty() ? 0 : ImGui::CalcTextSize(field.unit.c_str()).x + ImGui::GetStyle().ItemSpacing.x);
  if (takesFocus) focusNextItem();
  if (field.kind == Kind::NODE) {
    drawNodeChoice(channel, id, field, width);
  } else if (field.kind == Kind::TRIGGER) {
    if (ImGui::Button("Trigger")) channel.change(id, {{field.name}});
  } else if (field.kind == Kind::TOO_LARGE) {
    text("(edit it in the file)", dimColor());
  } else if (field.count) {
    drawList(channel, id, field);
  } else {
    drawValue(channel, id, field, 0, width);
    if (!ImGui::IsAnyItemActive() && !isWide(field)) tooltip(field.help);
    if (field.unit.empty()) return;
    ImGui::SameLine();
    text(field.unit, dimColor());
  }
}

void FieldRows::draw(Channel& channel, const Inspection& object) {
  const FieldView* focused = std::exchange(wantsFocus_, false) ? firstToType(object.fields) : nullptr;
  bool hasRare = false;
  for (const bool isRare : {false, true}) {
    for (const FieldView& field : object.fields) {
      if (field.isRare != isRare) continue;
      hasRare |= isRare;
      if (isRare && !showsRare_) continue;
      ImGui::PushID(field.name.c_str());
      drawRow(channel, object.id, field, &field == focused);
      ImGui::PopID();
    }
  }
  if (!hasRare) return;
  text(showsRare_ ? "Fewer fields" : "More fields", dimColor());
  if (ImGui::IsItemHovered()) ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
  if (ImGui::IsItemClicked()) showsRare_ = !showsRare_;
}

}  // namespace viewer
