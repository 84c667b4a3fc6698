#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "inventor_cuda/formats/Source.h"

namespace inventor_cuda {

/// Whether the path is a folder, or a pattern with *, ? or %d that is not the name of an existing file.
bool namesSeries(const std::filesystem::path& path);

/// The files of such a folder or pattern, in the order of their numbers. In a folder, only files that `isSlice` accepts
/// count. A missing number gets an empty path. Throws if there are no files, or if a folder has several series.
std::vector<std::filesystem::path> listSeries(const std::filesystem::path& path,
                                              const std::function<bool(const std::filesystem::path&)>& isSlice,
                                              FileFacts& facts);

/// Stacks the images of `files` along z, with NaN for an empty path. `openOne` is called from several threads.
Source openSeries(Reading& reading, const std::vector<std::filesystem::path>& files, Source (*openOne)(Reading&));

}  // namespace inventor_cuda
