#pragma once

struct ImFont;

namespace viewer {

/// Sets ImGui's colours and sizes, and rasterises the system's fonts for this many pixels to an ordinary one.
void applyLook(float scale);

/// For source and expressions.
ImFont* codeFont();

}  // namespace viewer
