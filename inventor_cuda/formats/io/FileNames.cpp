#include "inventor_cuda/formats/io/FileNames.h"

#include <algorithm>

#include "inventor_cuda/formats/io/Words.h"

namespace inventor_cuda {

namespace fs = std::filesystem;

bool hasGzipName(const fs::path& path) { return lowerCase(path.extension().string()) == ".gz"; }

std::string extensionOf(const fs::path& path) {
  return lowerCase((hasGzipName(path) ? path.stem() : path).extension().string());
}

fs::path findNamedFile(const fs::path& folder, const std::string& name) {
  std::error_code error;
  if (fs::exists(folder / name, error)) return folder / name;
  std::string withSlashes = name;
  std::ranges::replace(withSlashes, '\\', '/');
  fs::path wanted = folder / withSlashes;
  if (fs::exists(wanted, error)) return wanted;

  std::vector<fs::path> alike;
  const std::string lowerName = lowerCase(wanted.filename().string());
  for (fs::directory_iterator entry(wanted.has_parent_path() ? wanted.parent_path() : ".", error), end; entry != end;
       entry.increment(error)) {
    if (lowerCase(entry->path().filename().string()) == lowerName) alike.push_back(entry->path());
  }
  return alike.size() == 1 ? alike.front() : folder / name;
}

bool liesWithin(const fs::path& path, const fs::path& folder) {
  const auto spelledOut = [](const fs::path& name) {
    std::error_code error;
    const fs::path whole = fs::absolute(name, error);
    const fs::path real = fs::weakly_canonical(whole, error);
    return ((error ? whole.lexically_normal() : real) / "").string();
  };
  return !folder.empty() && spelledOut(path).starts_with(spelledOut(folder));
}

bool hasZarrMetadata(const fs::path& folder) {
  std::error_code ignored;
  return exists(folder / "zarr.json", ignored) || exists(folder / ".zarray", ignored) ||
         exists(folder / ".zgroup", ignored);
}

std::optional<fs::path> zarrFolderOf(const fs::path& path) {
  std::error_code ignored;
  if (is_directory(path, ignored)) {
    const fs::path folder = path.has_filename() ? path : path.parent_path();
    return hasZarrMetadata(folder) || extensionOf(folder) == ".zarr" ? std::optional(folder) : std::nullopt;
  }
  for (const char* name : {"zarr.json", ".zarray", ".zgroup", ".zattrs", ".zmetadata"}) {
    if (path.filename() == name && exists(path, ignored)) return path.has_parent_path() ? path.parent_path() : ".";
  }
  return std::nullopt;
}

std::optional<NumberedName> NumberedName::parse(std::string_view name) {
  for (std::size_t start = 0; (start = name.find('%', start)) != std::string_view::npos; ++start) {
    const std::size_t end = name.find_first_not_of("0123456789", start + 1);
    if (end > start + 4 || end >= name.size() || name[end] != 'd') continue;
    return NumberedName{std::string(name.substr(0, start)), std::string(name.substr(end + 1)),
                        parseExactly<std::size_t>(name.substr(start + 1, end - start - 1)).value_or(0),
                        name[start + 1] == '0' ? '0' : ' '};
  }
  return std::nullopt;
}

std::string NumberedName::with(std::int64_t number) const {
  std::string digits = std::to_string(number);
  digits.insert(number < 0 && padding == '0' ? 1 : 0, width - std::min(width, digits.size()), padding);
  return before + digits + after;
}

}  // namespace inventor_cuda
