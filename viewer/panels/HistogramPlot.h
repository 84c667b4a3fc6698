#pragma once

#include <imgui.h>

#include "editing/Snapshot.h"

namespace viewer {

/// A histogram's bars, and the values that places among them stand for.
class HistogramPlot {
 public:
  /// Draws it at the cursor, as an item that can be dragged in.
  /// With a height, its bars are in proportion to their counts.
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

}  // namespace viewer
