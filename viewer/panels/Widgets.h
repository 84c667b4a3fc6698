#pragma once

#include <imgui.h>
#include <imgui_stdlib.h>

#include <cstdint>
#include <string>
#include <utility>

#include "editing/Snapshot.h"
#include "panels/Channel.h"

/// Small things that several panels need.
namespace viewer {

inline constexpr ImU32 failureColor = IM_COL32(255, 120, 110, 255);
inline constexpr ImU32 warningColor = IM_COL32(255, 200, 100, 255);
inline constexpr ImU32 accentColor = IM_COL32(125, 179, 255, 255);
inline constexpr ImU32 arrayColor = IM_COL32(150, 220, 190, 255);
inline constexpr ImU32 shapeColor = IM_COL32(165, 200, 255, 255);

inline ImVec2 operator+(const ImVec2& a, const ImVec2& b) { return {a.x + b.x, a.y + b.y}; }
inline ImVec2 operator-(const ImVec2& a, const ImVec2& b) { return {a.x - b.x, a.y - b.y}; }

/// A length that follows the screen's scale, in heights of the font.
inline float ems(float count) { return count * ImGui::GetFontSize(); }
inline ImU32 dimColor() { return ImGui::GetColorU32(ImGuiCol_TextDisabled); }

#if IMGUI_VERSION_NUM >= 18900
inline ImGuiKey letterKey(char capital) { return static_cast<ImGuiKey>(ImGuiKey_A + (capital - 'A')); }
inline bool wasPressed(ImGuiKey key) { return ImGui::IsKeyPressed(key, false); }
inline bool wasLetterPressed(char capital) { return wasPressed(letterKey(capital)); }
inline bool wasEnterPressed() { return wasPressed(ImGuiKey_Enter) || wasPressed(ImGuiKey_KeypadEnter); }
#else
inline bool wasPressed(ImGuiKey key) { return ImGui::IsKeyPressed(ImGui::GetKeyIndex(key), false); }
inline bool wasLetterPressed(char capital) { return ImGui::IsKeyPressed(capital, false); }
inline bool wasEnterPressed() { return wasPressed(ImGuiKey_Enter) || wasPressed(ImGuiKey_KeyPadEnter); }
#endif

inline void focusNextItem() {
  ImGui::SetWindowFocus();  // Dear ImGui 1.90.1 finds only the items of the window that has the focus.
  ImGui::SetKeyboardFocusHere();
}

/// These show text literally: ImGui's own calls take % for a format, and ## for the start of an id.
void text(const std::string& words, ImU32 color = 0);
void wrappedText(const std::string& words, ImU32 color = 0);
bool selectableText(const std::string& words, bool isSelected);
/// For the last item.
void tooltip(const std::string& words);

std::string numberText(double number, int digits = 4);
std::string bytesText(std::int64_t bytes);
std::string millisecondsText(double milliseconds);

/// Takes all input. One dialog shows at a time. Call ImGui::EndPopup() after it.
void beginDialog(const std::string& title, float widthInEms);
/// For a frame in which no dialog is to show.
void closeDialog();

/// A histogram's bars, and the conversion between x positions and values.
class HistogramPlot {
 public:
  /// Draws the plot at the cursor, as an item that takes drags. With a `height`, the bars are proportional to the
  /// counts.
  explicit HistogramPlot(const Histogram& histogram, std::optional<float> height = {});

  const ImVec2& low() const { return low_; }
  const ImVec2& high() const { return high_; }
  float xOf(double value) const;
  double valueAt(float x) const;

 private:
  const Histogram* histogram_;
  ImVec2 low_;
  ImVec2 high_;
};

/// A question that takes all input until it is answered.
class Dialog {
 public:
  Dialog(std::string title, float widthInEms) : title_(std::move(title)), width_(widthInEms) {}
  Dialog(const Dialog&) = delete;
  Dialog& operator=(const Dialog&) = delete;
  virtual ~Dialog() = default;

  const std::string& title() const { return title_; }
  float widthInEms() const { return width_; }

  /// Returns whether it stays open.
  virtual bool draw(Channel& channel) = 0;

 private:
  std::string title_;
  float width_;
};

}  // namespace viewer
