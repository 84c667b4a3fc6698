#pragma once

#include <cstddef>
#include <string>

/// Files in the user's cache folder, since /tmp may be memory.
namespace inventor_cuda {

constexpr std::size_t mostKeptBytes = std::size_t{10} << 30;

/// It has no name. Throws an Error if `bytes` would leave less than a tenth of that disk free.
int openTempFile(std::size_t bytes);
/// The most that openTempFile() would take.
std::size_t roomForTempFile();

/// Gives one that is whole a name, by which a later run finds it, if that can be done. Those that were used longest ago
/// make room for it.
void keepTempFile(int file, const std::string& name);
/// -1 if there is none of this name and size.
int openKeptFile(const std::string& name, std::size_t bytes);

}  // namespace inventor_cuda
