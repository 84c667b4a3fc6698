#pragma once

#include "panels/Drafts.h"
#include "panels/Widgets.h"

namespace viewer {

/// A colour map's range, opacities and colours, over the histogram of the array that it colours.
class ColorEditor {
 public:
  /// `array` must have a histogram.
  void draw(Channel& channel, const ColorsView& known, const ArrayFacts& array);

 private:
  enum class Grip { LOW_END, HIGH_END, CURVE };

  /// These return the edits, and also apply them to `colors` at once.
  std::vector<FieldEdit> dragInPlot(const HistogramPlot& plot, ColorsView& colors, const SbVec2f& range);
  std::vector<FieldEdit> drawRamp(const HistogramPlot& plot, ColorsView& colors, const SbVec2f& range);

  Drafts<ColorsView> drafts_;
  Grip grip_ = Grip::CURVE;
  int stop_ = 0;
};

}  // namespace viewer
