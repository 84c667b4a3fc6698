#pragma once

#include <optional>

#include "algorithms/color/Colorize.h"
#include "algorithms/mesh/Vectors.h"

namespace inventor_cuda::algorithms {

inline constexpr int maxPointSize = 64;

struct Points {
  ConstArrayView positions;              ///< Real, with two to four components.
  std::optional<ConstArrayView> values;  ///< What `colors` colours them by.
  Colors colors;
};

struct PointStyle {
  int size = 1;
  Float3 color{};  ///< Of points that have no values.
  float opacity = 1;
  bool isShaded = false;
};

}  // namespace inventor_cuda::algorithms
