#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "inventor_cuda/formats/samples/StoredArray.h"

namespace inventor_cuda {

/// What ImageJ, OME or tifffile has written into a TIFF file's description.
struct TiffStack {
  /// `pageSize` is a page's width, height and samples to a pixel.
  TiffStack(std::string_view description, const Dimensions& pageSize, bool wantsComponents);

  std::int64_t pageCount() const;

  /// What the pages count through, the fastest first. None if the description does not say.
  std::vector<StoredAxis> axes;
  /// Whether the samples of all pages may follow those of the first, with no directories of their own.
  bool mayLackDirectories = false;
  /// 0 where it does not say.
  std::array<double, 3> spacing{};
  /// Each axis's unit of length, in that of x.
  std::array<double, 3> unitRatios{1, 1, 1};
  bool hasUnlikeUnits = false;  ///< And one of them is not known.
  bool hasCalibration = false;
  bool isFromImageJ = false;
};

}  // namespace inventor_cuda
