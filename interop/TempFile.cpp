#include "interop/TempFile.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <map>

#include "interop/CodeCache.h"
#include "interop/Error.h"
#include "interop/Text.h"

namespace inventor_cuda {
namespace {

std::filesystem::path tempFolder() {
  std::filesystem::path folder = cacheFolder().value_or("/var/tmp");
  makePrivateFolder(folder);
  return folder;
}

/// Kept files may hold patients' scans, so only this user may read the folder.
std::optional<std::filesystem::path> keptFolder() {
  const std::optional<std::filesystem::path> cache = cacheFolder();
  const bool isPrivate = cache && makePrivateFolder(*cache) && makePrivateFolder(*cache / "levels") &&
                         chmod((*cache / "levels").c_str(), S_IRWXU) == 0;
  return isPrivate ? std::optional(*cache / "levels") : std::nullopt;
}

}  // namespace

std::size_t roomForTempFile() {
  std::error_code error;
  const std::filesystem::space_info disk = space(tempFolder(), error);
  return error ? 0 : disk.available - std::min(disk.available, disk.capacity / 10);
}

int openTempFile(std::size_t bytes) {
  const std::filesystem::path folder = tempFolder();
  const auto failure = [&](const std::string& cause) {
    return Error(
        fmt::format("it needs a temporary file of {} in \"{}\", and {}; INVENTOR_CUDA_CACHE names another folder",
                    bytesToText(bytes), folder.string(), cause));
  };
  std::error_code error;
  const std::filesystem::space_info disk = space(folder, error);
  if (error) throw failure("that fails: " + error.message());
  if (bytes > roomForTempFile())
    throw failure(fmt::format("that disk has {} free and keeps a tenth of its size free", bytesToText(disk.available)));
  // Only an O_TMPFILE file can be given a name later, and not all file systems support that flag.
  if (const int file = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR); file >= 0) return file;
  std::string name = folder / "tilesXXXXXX";
  const int file = mkostemp(name.data(), O_CLOEXEC);
  if (file < 0) throw failure("that fails: " + std::generic_category().message(errno));
  unlink(name.c_str());
  return file;
}

void keepTempFile(int file, const std::string& name) {
  const std::optional<std::filesystem::path> folder = keptFolder();
  // Sync first: after a power cut, a file that was named before its data reached the disk would hold zeros.
  if (!folder || fdatasync(file) != 0 ||
      linkat(AT_FDCWD, fmt::format("/proc/self/fd/{}", file).c_str(), AT_FDCWD, (*folder / name).c_str(),
             AT_SYMLINK_FOLLOW) != 0)
    return;
  std::error_code ignored;
  std::multimap<std::filesystem::file_time_type, std::filesystem::path, std::greater<>> newestFirst;
  for (const auto& entry : std::filesystem::directory_iterator(*folder, ignored))
    newestFirst.emplace(entry.last_write_time(ignored), entry.path());
  std::uintmax_t bytes = 0;
  for (const auto& [time, path] : newestFirst) {
    bytes += file_size(path, ignored);
    if (bytes > mostKeptBytes) std::filesystem::remove(path, ignored);
  }
}

int openKeptFile(const std::string& name, std::size_t bytes) {
  const std::optional<std::filesystem::path> folder = keptFolder();
  if (!folder) return -1;
  if (std::error_code error; file_size(*folder / name, error) != bytes) {
    std::filesystem::remove(*folder / name, error);
    return -1;
  }
  const int file = open((*folder / name).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
  if (file >= 0) futimens(file, nullptr);
  return file;
}

}  // namespace inventor_cuda
