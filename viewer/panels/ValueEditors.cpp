#include "panels/ValueEditors.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "panels/Look.h"
#include "panels/Widgets.h"

namespace viewer {
namespace {

using Kind = FieldView::Kind;

std::string joined(const std::vector<double>& numbers, int digits) {
  return fmt::format("{:.{}g}", fmt::join(numbers, " "), digits);
}

/// A dragged number gets no more digits than its step has.
double roundedTo(double number, double step) {
  if (step <= 0) return number;
  const double unit = std::pow(10, std::floor(std::log10(step)));
  return std::round(number / unit) * unit;
}

ValueOutcome editNumber(const FieldView& field, double& number, double largest) {
  const bool isWhole = field.kind == Kind::INTEGERS;
  const char* const format = isWhole ? "%.0f" : ImGui::CalcItemWidth() < ems(5) ? "%.4g" : "%.7g";
  double step = isWhole ? 1 : largest > 0 ? largest / 200 : 0.005;
  bool hasChanged = false;
  if (const std::optional<FieldView::Slider>& slider = field.slider) {
    const int flags = ImGuiSliderFlags_NoRoundToFormat | (slider->isLogarithmic ? ImGuiSliderFlags_Logarithmic : 0);
    hasChanged =
        ImGui::SliderScalar("##number", ImGuiDataType_Double, &number, &slider->low, &slider->high, format, flags);
    tooltip("Ctrl and a click to type");
    if (!isWhole) step = slider->isLogarithmic ? std::abs(number) / 100 : (slider->high - slider->low) / 500;
  } else {
    const double speed = isWhole ? std::max(largest / 200, 0.05) : step;
    hasChanged = ImGui::DragScalar("##number", ImGuiDataType_Double, &number, static_cast<float>(speed), nullptr,
                                   nullptr, format, isWhole ? 0 : ImGuiSliderFlags_NoRoundToFormat);
  }
  const bool isDragged = hasChanged && ImGui::IsMouseDown(ImGuiMouseButton_Left) && !ImGui::GetIO().WantTextInput;
  if (isDragged || (hasChanged && isWhole)) number = roundedTo(number, step);
  return {ImGui::IsItemActive(), isDragged || ImGui::IsItemDeactivatedAfterEdit()};
}

ValueOutcome editNumbers(const FieldView& field, FieldValue& value, float width) {
  const auto count = static_cast<int>(value.numbers.size());
  const int columns = std::max(count == 6 ? 3 : std::min(count, 4), 1);
  const float gap = ImGui::GetStyle().ItemInnerSpacing.x;
  double largest = 0;
  for (const double number : value.numbers) largest = std::max(largest, std::abs(number));
  ValueOutcome all;
  ImGui::BeginGroup();
  for (int index = 0; index < count; ++index) {
    if (index % columns > 0) ImGui::SameLine(0, gap);
    ImGui::PushID(index);
    ImGui::SetNextItemWidth((width + gap) / static_cast<float>(columns) - gap);
    const ValueOutcome one = editNumber(field, value.numbers[index], largest);
    all = {all.isHeld || one.isHeld, all.isReady || one.isReady};
    ImGui::PopID();
  }
  ImGui::EndGroup();
  if (all.isReady) value.text = joined(value.numbers, 15);
  return all;
}

ValueOutcome editColor(FieldValue& value) {
  std::vector<float> parts(value.numbers.begin(), value.numbers.end());
  parts.resize(4);
  const int flags = ImGuiColorEditFlags_DisplayHex | (value.numbers.size() < 4 ? ImGuiColorEditFlags_NoAlpha : 0);
  const bool hasChanged = ImGui::ColorEdit4("##color", parts.data(), flags);
  if (hasChanged) {
    std::copy_n(parts.begin(), value.numbers.size(), value.numbers.begin());
    value.text = joined(value.numbers, 4);
  }
  return {ImGui::IsItemActive(), hasChanged};
}

ValueOutcome editChoice(const FieldView& field, FieldValue& value) {
  ValueOutcome outcome;
  if (!ImGui::BeginCombo("##choice", value.text.c_str())) return outcome;
  for (const std::string& choice : field.choices) {
    if (!ImGui::Selectable(choice.c_str(), choice == value.text)) continue;
    value.text = choice;
    outcome.isReady = true;
  }
  ImGui::EndCombo();
  return outcome;
}

ValueOutcome editFlag(FieldValue& value) {
  bool isOn = value.text == "TRUE";
  const bool hasChanged = ImGui::Checkbox("##flag", &isOn);
  value.text = isOn ? "TRUE" : "FALSE";
  return {false, hasChanged};
}

bool hasLines(const FieldView& field) {
  return field.name.starts_with("source") || std::ranges::any_of(field.values, [](const FieldValue& value) {
           return value.text.find('\n') != std::string::npos;
         });
}

ValueOutcome editText(const FieldView& field, FieldValue& value, float width) {
  ImGui::PushFont(isWide(field) ? codeFont() : ImGui::GetFont());
  if (hasLines(field)) {
    const auto lines = static_cast<float>(std::clamp(std::ranges::count(value.text, '\n') + 2, 4L, 14L));
    ImGui::InputTextMultiline("##text", &value.text, {width, ems(lines)}, ImGuiInputTextFlags_AllowTabInput);
  } else {
    ImGui::InputText("##text", &value.text);
  }
  ImGui::PopFont();
  const ValueOutcome outcome{ImGui::IsItemActive(), ImGui::IsItemDeactivatedAfterEdit()};
  if (hasLines(field)) tooltip("Ctrl and Enter, or a click elsewhere, applies it");
  return outcome;
}

}  // namespace

bool isWide(const FieldView& field) {
  if (field.kind == Kind::STRING) return hasLines(field) || field.name == "expression";
  return !field.values.empty() && field.values[0].numbers.size() > 4;
}

ValueOutcome editValue(const FieldView& field, FieldValue& value, float width) {
  ImGui::SetNextItemWidth(width);
  switch (field.kind) {
    case Kind::FLAG: return editFlag(value);
    case Kind::CHOICE: return editChoice(field, value);
    case Kind::INTEGERS:
    case Kind::REALS: return editNumbers(field, value, width);
    case Kind::COLOR: return editColor(value);
    default: return editText(field, value, width);
  }
}

}  // namespace viewer
