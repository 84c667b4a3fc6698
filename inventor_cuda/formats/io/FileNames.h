#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace inventor_cuda {

bool hasGzipName(const std::filesystem::path& path);

/// In lower case and with its dot. A ".gz" after it is left out.
std::string extensionOf(const std::filesystem::path& path);

/// Finds a file that another file refers to. If the name does not exist, it is tried as Windows would read it: with
/// backslashes between folders, and in any letter case. Failing that, the result is `folder / name`.
std::filesystem::path findNamedFile(const std::filesystem::path& folder, const std::string& name);

/// Whether the path is the folder or leads into it, once links are followed. Neither has to exist.
bool liesWithin(const std::filesystem::path& path, const std::filesystem::path& folder);

/// Whether the folder is a Zarr group or array.
bool hasZarrMetadata(const std::filesystem::path& folder);

/// The folder of a Zarr store, given that folder or one of its metadata files. Nothing for other paths.
std::optional<std::filesystem::path> zarrFolderOf(const std::filesystem::path& path);

/// A name with printf's %d or %04d in it.
struct NumberedName {
  static std::optional<NumberedName> parse(std::string_view name);

  std::string with(std::int64_t number) const;

  std::string before;
  std::string after;
  std::size_t width = 0;
  char padding = ' ';
};

}  // namespace inventor_cuda
