#pragma once

#include <Inventor/SbColor.h>
#include <Inventor/SbVec2f.h>
#include <inventor_cuda/SoCudaColorMap.h>

#include <vector>

#include "scene/Distribution.h"

/// Colour maps that suit a volume's values. Those must vary.
namespace viewer {

struct VolumeLook {
  SbVec2f range;
  std::vector<SbColor> colors;   ///< None leaves them grey.
  std::vector<float> opacities;  ///< None leaves it opaque.
  bool showsLowValues = false;
};

/// `mayBeSigned` is false for a density, whose negative values are only noise.
VolumeLook compositeLook(const Selection& samples, const Distribution& values, bool mayBeSigned);

/// For a slice or a maximum.
VolumeLook plainLook(const Distribution& values);

VolumeLook averageLook(const Selection& samples);

/// Where what the look shows begins.
float surfaceLevelOf(const VolumeLook& look);

/// Fills in what the user has not set. Returns whether the opacities are the look's.
bool adopt(const VolumeLook& look, SoCudaColorMap& map);

/// The surfaces of a coarse volume are to be as sharp as those of a fine one.
float thicknessFor(const inventor_cuda::Layout& layout);

}  // namespace viewer
