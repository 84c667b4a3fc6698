#pragma once

#include <filesystem>

#include "inventor_cuda/formats/samples/SampleRuns.h"

namespace inventor_cuda {

/// OME-Zarr, and plain Zarr 2 and 3. `reading.path` is a name that zarrFolderOf() accepts.
Source openZarr(Reading& reading);

/// As OME-Zarr 0.5, with a pyramid.
void writeZarr(const std::filesystem::path& folder, const SampleRuns& array);

// The same in steps, which several processes can share.

struct ZarrLevel {
  Dimensions size;
  /// Boxes start at multiples of it, so that no two write one chunk.
  Dimensions block;
};
/// Writes the arrays' headers, and gives the levels that are to be gone through in turn.
std::vector<ZarrLevel> beginZarr(const std::filesystem::path& draft, const Layout& layout);
/// Writes what a box of a level gives of the next one. At level 0 it writes the box too, and `array.whole` is that box.
void writeZarrBox(const std::filesystem::path& draft, const SampleRuns& array, std::size_t level, const Box& box);
/// Goes through the levels from this one on, among which the last must be, and writes the group's header.
void finishZarr(const std::filesystem::path& draft, const SampleRuns& array, std::size_t level);

}  // namespace inventor_cuda
