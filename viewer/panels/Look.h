#pragma once

struct ImFont;

namespace viewer {

/// Sets ImGui's colours and sizes, and rasterises the system's fonts. `scale` is 1 on an ordinary screen.
void applyLook(float scale);

/// For source and expressions.
ImFont* codeFont();

}  // namespace viewer
