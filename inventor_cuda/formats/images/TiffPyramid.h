#pragma once

#include <vector>

#include "inventor_cuda/formats/images/TiffPage.h"
#include "inventor_cuda/formats/samples/StoredArray.h"

namespace inventor_cuda {

/// The width, the height and the samples to a pixel of the current page.
Dimensions pageSizeOf(const TiffFile& tiff);

/// Offers the levels that all of the full pages have. If the options pick a smaller one, its pages take their place,
/// and `stored` gets its size and its matrix.
void chooseTiffLevel(Reading& reading, const FileInput& file, std::vector<TiffPage>& pages, StoredArray& stored);

}  // namespace inventor_cuda
