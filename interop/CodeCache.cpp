#include "interop/CodeCache.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <optional>
#include <random>
#include <vector>

namespace inventor_cuda {
namespace {

namespace fs = std::filesystem;
using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

constexpr const char* extension = ".kernel";

bool isOursAlone(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

File openFile(const fs::path& path, int flags, const char* mode) {
  const int number = open(path.c_str(), flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, S_IRUSR | S_IWUSR);
  return {number >= 0 ? fdopen(number, mode) : nullptr, std::fclose};
}

/// The whole key is in the entry, so two keys with one hash do no harm.
std::string entryOf(const std::string& key, std::string_view code) {
  const uLong checksum = crc32_z(0, reinterpret_cast<const Bytef*>(code.data()), code.size());
  return key + '\0' + std::to_string(checksum) + '\0' + std::string(code);
}

std::optional<std::string> load(const fs::path& path, const std::string& key) {
  const File file = openFile(path, O_RDONLY, "rb");
  struct stat status{};
  // The file that was opened is checked, since the folder may have been swapped for another.
  if (!file || fstat(fileno(file.get()), &status) != 0 || !S_ISREG(status.st_mode) || !isOursAlone(status))
    return std::nullopt;
  std::string entry(status.st_size, '\0');
  entry.resize(std::fread(entry.data(), 1, entry.size(), file.get()));
  std::string code = entry.substr(entry.find('\0', key.size() + 1) + 1);
  if (entry != entryOf(key, code)) return std::nullopt;
  futimens(fileno(file.get()), nullptr);
  return code;
}

void store(const fs::path& path, const std::string& entry) {
  const fs::path draft = path.parent_path() / fmt::format("draft-{}{}", std::random_device{}(), extension);
  File file = openFile(draft, O_WRONLY | O_CREAT | O_EXCL, "wb");
  const bool isWritten = file && std::fwrite(entry.data(), 1, entry.size(), file.get()) == entry.size() &&
                         std::fclose(file.release()) == 0;
  std::error_code ignored;
  if (isWritten) fs::rename(draft, path, ignored);
  fs::remove(draft, ignored);
}

void dropLeastUsed(const fs::path& folder) {
  constexpr std::size_t mostEntries = 1000;
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().extension() == extension) entries.emplace_back(entry.last_write_time(ignored), entry.path());
  }
  std::ranges::sort(entries);
  for (std::size_t index = 0; index + mostEntries < entries.size(); ++index) fs::remove(entries[index].second, ignored);
}

}  // namespace

std::optional<fs::path> cacheFolder() {
  if (const char* given = std::getenv("INVENTOR_CUDA_CACHE")) return *given != 0 ? std::optional(given) : std::nullopt;
  if (const char* caches = std::getenv("XDG_CACHE_HOME"); caches && *caches == '/')
    return fs::path(caches) / "inventor_cuda";
  if (const char* home = std::getenv("HOME"); home && *home == '/') return fs::path(home) / ".cache/inventor_cuda";
  return std::nullopt;
}

bool makePrivateFolder(const fs::path& folder) {
  std::error_code ignored;
  fs::create_directories((folder / "").parent_path().parent_path(), ignored);
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status{};
  return stat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && isOursAlone(status);
}

std::string cachedCode(const std::string& key, const std::function<std::string()>& compile) {
  const std::optional<fs::path> folder = cacheFolder();
  if (!folder || !makePrivateFolder(*folder)) return compile();
  const fs::path path = *folder / fmt::format("{}{}", std::hash<std::string>{}(key), extension);
  if (std::optional<std::string> code = load(path, key)) return *code;
  std::string code = compile();
  store(path, entryOf(key, code));
  dropLeastUsed(*folder);
  return code;
}

}  // namespace inventor_cuda
