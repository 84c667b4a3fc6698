#include "panels/Look.h"

#include <fontconfig/fontconfig.h>
#include <imgui.h>

// conda-forge builds Dear ImGui without FreeType. From 1.92 on, a build that has it uses it by itself.
#if __has_include(<imgui_freetype.h>) && IMGUI_VERSION_NUM < 19200
#include <imgui_freetype.h>
#define CHOOSES_FREETYPE
#endif

#include <array>
#include <cmath>
#include <fstream>
#include <memory>
#include <string>

namespace viewer {
namespace {

/// Empty if the system has no such font that can be scaled.
std::string fileOfFont(const char* family) {
  using Pattern = std::unique_ptr<FcPattern, void (*)(FcPattern*)>;
  const Pattern wish(FcNameParse(reinterpret_cast<const FcChar8*>(family)), FcPatternDestroy);
  FcConfigSubstitute(nullptr, wish.get(), FcMatchPattern);
  FcDefaultSubstitute(wish.get());
  FcResult result{};
  const Pattern font(FcFontMatch(nullptr, wish.get(), &result), FcPatternDestroy);
  FcChar8* file = nullptr;
  FcBool isOutline = FcFalse;
  if (!font || FcPatternGetString(font.get(), FC_FILE, 0, &file) != FcResultMatch ||
      FcPatternGetBool(font.get(), FC_OUTLINE, 0, &isOutline) != FcResultMatch || isOutline == FcFalse)
    return "";
  const std::string path = reinterpret_cast<const char*>(file);
  return std::ifstream(path) ? path : "";
}

void addFont(const char* family, float pixels) {
  // Latin, Greek, Cyrillic, punctuation and arrows.
  static constexpr std::array<ImWchar, 9> letters{0x20, 0x24f, 0x370, 0x52f, 0x2010, 0x205e, 0x2190, 0x2193, 0};
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  ImFontConfig config;
  config.SizePixels = std::round(pixels);
#ifdef CHOOSES_FREETYPE
  config.FontBuilderFlags = ImGuiFreeTypeBuilderFlags_LightHinting;
#endif
  const std::string file = fileOfFont(family);
  file.empty() ? atlas.AddFontDefault(&config)
               : atlas.AddFontFromFileTTF(file.c_str(), config.SizePixels, &config, letters.data());
}

void setColors(ImGuiStyle& style) {
  const auto set = [&](unsigned rgb, std::initializer_list<ImGuiCol> roles) {
    for (const ImGuiCol role : roles)
      style.Colors[role] = ImColor(IM_COL32(rgb >> 16, rgb >> 8 & 0xff, rgb & 0xff, 255));
  };
  set(0xe4e7ec, {ImGuiCol_Text});
  set(0x8d96a5, {ImGuiCol_TextDisabled});
  set(0x23262d, {ImGuiCol_WindowBg, ImGuiCol_ScrollbarBg});
  set(0x2b2f38, {ImGuiCol_PopupBg, ImGuiCol_MenuBarBg});
  set(0x414755, {ImGuiCol_Border, ImGuiCol_Separator, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive, ImGuiCol_Button,
                 ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_HeaderHovered});
  set(0x16181d, {ImGuiCol_FrameBg});
  set(0x30507e, {ImGuiCol_Header, ImGuiCol_HeaderActive, ImGuiCol_ButtonActive});
  set(0x525a6c, {ImGuiCol_ButtonHovered, ImGuiCol_ScrollbarGrab});
  set(0x3b6fb8, {ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive});
  set(0x2b2f38, {ImGuiCol_Tab, ImGuiCol_TableHeaderBg});
  set(0x414755, {ImGuiCol_TabActive, ImGuiCol_TabHovered, ImGuiCol_TableBorderLight});
  set(0x7db3ff, {ImGuiCol_CheckMark});
  // ImGui would fade this in, which needs frames that a window at rest does not draw.
  style.Colors[ImGuiCol_ModalWindowDimBg] = {0, 0, 0, 0};
}

}  // namespace

void applyLook(float scale) {
  ImGuiStyle& style = ImGui::GetStyle() = ImGuiStyle();
  setColors(style);
  style.FrameRounding = style.GrabRounding = style.PopupRounding = 3;
  style.FramePadding = {5, 3};
  style.ItemSpacing = {6, 4};
  style.ItemInnerSpacing = {3, 3};
  style.ScrollbarSize = 11;
  style.ScaleAllSizes(scale);

  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  atlas.Clear();
#ifdef CHOOSES_FREETYPE
  atlas.FontBuilderIO = ImGuiFreeType::GetBuilderForFreeType();
#endif
  addFont("sans-serif", 15 * scale);
  addFont("monospace", 14 * scale);
}

ImFont* codeFont() { return ImGui::GetIO().Fonts->Fonts.back(); }

}  // namespace viewer
