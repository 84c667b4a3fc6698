#include "inventor_cuda/formats/images/Orientation.h"

#include "inventor_cuda/formats/io/ByteOrder.h"

namespace inventor_cuda {

Matrix uprightMatrix(const Dimensions& size, int orientation, const std::array<double, 3>& spacing) {
  if (orientation < 1 || orientation > 8) orientation = 1;
  const bool isTransposed = orientation > 4;
  const int corner = (orientation - 1) % 4;  // Of the first sample, clockwise from the top left.
  const std::array runsBackwards{corner == 1 || corner == 2, corner < 2};
  Matrix matrix = identityMatrix;
  for (int world = 0; world < 2; ++world) {
    const int axis = isTransposed ? 1 - world : world;
    matrix[world] = {0, 0, 0, runsBackwards[world] ? static_cast<double>(size[axis] - 1) * spacing[axis] : 0};
    matrix[world][axis] = runsBackwards[world] ? -spacing[axis] : spacing[axis];
  }
  matrix[2][2] = spacing[2];
  return matrix;
}

Layout pictureLayout(ElementType type, const Dimensions& size, int components, int orientation) {
  return {type,
          size,
          components,
          uprightMatrix(size, orientation),
          {components > 1 ? Meaning::COLORS : Meaning::VALUES, {.isGiven = true, .isPicture = true}}};
}

int orientationOf(const Layout& layout) {
  for (int orientation = 2; orientation <= 8 && layout.description.world.isPicture; ++orientation) {
    const Matrix upright = uprightMatrix(layout.dimensions, orientation);
    const auto agrees = [&](int axis) {
      return upright[0][axis] * layout.matrix[0][axis] + upright[1][axis] * layout.matrix[1][axis] > 0;
    };
    if (agrees(0) && agrees(1)) return orientation;
  }
  return 1;
}

int orientationInExif(std::string_view exif) try {
  constexpr std::uint16_t orientationTag = 274;
  constexpr std::size_t entryBytes = 12;
  const HeaderBytes tiff{exif, exif.starts_with("MM")};
  const std::size_t directory = tiff.at<std::uint32_t>(4);
  for (std::size_t entry = 0; entry < tiff.at<std::uint16_t>(directory); ++entry) {
    const std::size_t start = directory + 2 + entry * entryBytes;
    if (tiff.at<std::uint16_t>(start) == orientationTag) return tiff.at<std::uint16_t>(start + 8);
  }
  return 1;
} catch (const Error&) {
  return 1;
}

}  // namespace inventor_cuda
