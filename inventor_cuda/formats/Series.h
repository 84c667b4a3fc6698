#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "inventor_cuda/formats/Source.h"

namespace inventor_cuda {

/// Whether the name is that of a folder, or else of no file and has *, ? or %d in it.
bool namesSeries(const std::filesystem::path& path);

/// The files that such a name means, in the order of their numbers. Of a folder's files, only those count that
/// `isSlice` accepts. A missing number gets an empty path. Throws if there are none, or if a folder has several
/// series.
std::vector<std::filesystem::path> listSeries(const std::filesystem::path& path,
                                              const std::function<bool(const std::filesystem::path&)>& isSlice,
                                              FileFacts& facts);

/// Stacks the images of `files` along z, with NaN for an empty path. `openOne` is called from several threads.
Source openSeries(Reading& reading, const std::vector<std::filesystem::path>& files, Source (*openOne)(Reading&));

}  // namespace inventor_cuda
