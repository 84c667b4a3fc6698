#pragma once

#include <Inventor/SbColor.h>
#include <inventor_cuda/SoCudaColorMap.h>
#include <inventor_cuda/toolkit/views/Distribution.h>

#include <optional>
#include <vector>

/// Colour maps that suit a volume's values. Those must vary.
namespace inventor_cuda::toolkit {

struct VolumeLook {
  Range range{};
  std::vector<SbColor> colors;   ///< None leaves them grey.
  std::vector<float> opacities;  ///< None leaves it opaque.
  bool showsLowValues = false;
};

VolumeLook compositeLook(const Distribution& values, bool mayBeSigned);

/// For a slice or a maximum.
VolumeLook plainLook(const Distribution& values);

/// What the file itself asks for. Its range is empty if it has no window.
VolumeLook windowLook(const Description& said);
/// The same look over another range. What was clear stays so.
VolumeLook withRange(const VolumeLook& look, const Range& range);

VolumeLook averageLook(const Selection& samples);

/// Where what a composite shows begins, or halfway up a mask.
double surfaceLevelOf(const Distribution& values, bool mayBeSigned);

/// The values of a channel, or of an image.
Range imageRangeOf(const Distribution& values, const Layout& layout);

/// From 0 to the top of the colours. Nothing for bytes, and where they use much of their type's range.
std::optional<Range> ownRangeOfColors(const Selection& samples, const Layout& layout);

/// Whether the array says that it holds labels, or, unless its `meaning` is set, has whole numbers in patches. But for
/// a volume of integers, some must be 0.
bool looksLikeLabels(SoCudaNode& array);

/// Fills in what the user has not set. Returns whether the opacities are the look's.
bool adopt(const VolumeLook& look, SoCudaColorMap& map);

/// The surfaces of a coarse volume are to be as sharp as those of a fine one.
float thicknessFor(const Layout& layout);

}  // namespace inventor_cuda::toolkit
