#pragma once

#include <string>
#include <vector>

#include "inventor_cuda/drawing/Legend.h"

class SoNode;

namespace inventor_cuda {

struct Tick {
  float level;  ///< From 0 to 1.
  std::string label;
};

/// Round values within the scale, at most `most` of them.
std::vector<Tick> ticksOf(const algorithms::ValueScale& scale, int most);

/// Ordinary nodes, in pixels from the lower left corner of the room that they take.
struct LegendPanel {
  SoNode* node;
  int width;
};

LegendPanel makeLegendPanel(const LegendSource& source, int viewportHeight, bool isLight);

}  // namespace inventor_cuda
