#pragma once

#include <array>
#include <string_view>

#include "interop/ArrayView.h"

/// An orientation is that of TIFF and Exif, where 1 means that the first row is the top one and runs to the right.
namespace inventor_cuda {

/// Stands a picture upright in the world, with its lower left sample at the origin.
Matrix uprightMatrix(const Dimensions& size, int orientation = 1, const std::array<double, 3>& spacing = {1, 1, 1});

/// Of a photo or a drawing.
Layout pictureLayout(ElementType type, const Dimensions& size, int components, int orientation);

/// The Exif orientation that matches a picture's matrix. For other arrays it is 1.
int orientationOf(const Layout& layout);

/// Exif is a small TIFF file. A broken one gives 1, and is no reason to refuse the picture.
int orientationInExif(std::string_view exif);

}  // namespace inventor_cuda
