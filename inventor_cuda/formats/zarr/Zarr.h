#pragma once

#include <filesystem>

#include "inventor_cuda/formats/samples/SampleRuns.h"

namespace inventor_cuda {

/// OME-Zarr, and plain Zarr 2 and 3. `reading.path` is a name that zarrFolderOf() accepts.
Source openZarr(Reading& reading);

/// As OME-Zarr 0.5, with a pyramid.
void writeZarr(const std::filesystem::path& folder, const SampleRuns& array);

}  // namespace inventor_cuda
