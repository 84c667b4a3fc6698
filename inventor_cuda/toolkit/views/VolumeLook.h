#pragma once

#include <Inventor/SbColor.h>
#include <inventor_cuda/SoCudaColorMap.h>
#include <inventor_cuda/toolkit/views/Distribution.h>

#include <optional>
#include <vector>

/// Colour map settings that suit a volume's values. The values must not all be equal.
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

/// The look that the file itself asks for. The range is empty if the file has no window.
VolumeLook windowLook(const Description& said);
/// The same look over another range. Transparent values stay transparent.
VolumeLook withRange(const VolumeLook& look, const Range& range);

VolumeLook averageLook(const Selection& samples);

/// The isosurface level: where compositeLook() starts to be visible, or halfway between the two values of a mask.
double surfaceLevelOf(const Distribution& values, bool mayBeSigned);

/// The display range of a channel or an image, without outliers.
Range imageRangeOf(const Distribution& values, const Layout& layout);

/// The range from 0 to the brightest colour. Nothing for bytes, or if the colours use much of their type's range.
std::optional<Range> ownRangeOfColors(const Selection& samples, const Layout& layout);

/// Whether the array is marked as labels, or has patches of whole numbers and no `meaning` set. Some of those numbers
/// must be 0, except in a volume of an integer type.
bool looksLikeLabels(SoCudaNode& array);

/// Copies the look into the fields that the user has not set. Returns whether the opacities were copied.
bool adopt(const VolumeLook& look, SoCudaColorMap& map);

/// A `thickness` that makes the surfaces of a coarse volume as sharp as those of a fine one.
float thicknessFor(const Layout& layout);

}  // namespace inventor_cuda::toolkit
