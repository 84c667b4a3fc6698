#pragma once

#include "panels/Drafts.h"

namespace viewer {

/// Lists the data, its processing steps, the shapes that show them, and the figures.
class LayerPanel {
 public:
  void draw(Channel& channel);
  /// The height that all rows need.
  static float height(const Snapshot& scene);
  static void moveSelection(Channel& channel, int rows);

 private:
  void drawRow(Channel& channel, const LayerRow& row);
  void drawColors(Channel& channel, const LayerRow& row);
  void drawRange(Channel& channel, const LayerRow& row, const SbVec2f& known);

  Drafts<SbVec2f> ranges_;
  Drafts<SbColor> colors_;
};

}  // namespace viewer
