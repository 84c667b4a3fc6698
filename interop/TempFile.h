#pragma once

#include <cstddef>
#include <string>

/// Temporary files go in the user's cache folder, since /tmp may be held in memory.
namespace inventor_cuda {

constexpr std::size_t mostKeptBytes = std::size_t{10} << 30;

/// Opens a file that has no name. Throws an Error if `bytes` would leave less than a tenth of the disk free.
int openTempFile(std::size_t bytes);
/// The largest size that openTempFile() would accept.
std::size_t roomForTempFile();

/// Tries to give a finished temporary file a name, so that a later run can find it. The least recently used files are
/// deleted to make room.
void keepTempFile(int file, const std::string& name);
/// Returns -1 if no kept file has this name and size.
int openKeptFile(const std::string& name, std::size_t bytes);

}  // namespace inventor_cuda
