#pragma once

#include <filesystem>

#include "inventor_cuda/formats/samples/SampleRuns.h"

namespace inventor_cuda {

/// OME-Zarr, and plain Zarr 2 and 3. `reading.path` is a name that zarrFolderOf() accepts.
Source openZarr(Reading& reading);

/// As OME-Zarr 0.5, with a pyramid.
void writeZarr(const std::filesystem::path& folder, const SampleRuns& array);

// The rest of this file does the work of writeZarr() in steps, which several processes can share.

struct ZarrLevel {
  Dimensions size;
  /// Boxes start at multiples of this, so that no two boxes write the same chunk.
  Dimensions block;
};
/// Writes the arrays' headers, and returns the levels to process, in order.
std::vector<ZarrLevel> beginZarr(const std::filesystem::path& draft, const Layout& layout);
/// Downsamples a box of a level into the next level. At level 0 it also writes the box itself, whose samples
/// `array.whole` points to.
void writeZarrBox(const std::filesystem::path& draft, const SampleRuns& array, std::size_t level, const Box& box);
/// Processes the levels from `level` on, which must include the last, and writes the group's header.
void finishZarr(const std::filesystem::path& draft, const SampleRuns& array, std::size_t level);

}  // namespace inventor_cuda
