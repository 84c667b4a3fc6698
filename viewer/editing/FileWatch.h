#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <vector>

namespace viewer {

/// Changes when the file is written. A missing file has an empty one.
struct FileStamp {
  std::filesystem::file_time_type time;
  std::uintmax_t size = 0;

  bool operator==(const FileStamp&) const = default;
};
FileStamp stampOf(const std::filesystem::path& path);

/// Tells of files that have been written. It needs no polling, unless the system has no more watches to give.
class FileWatch {
 public:
  FileWatch();
  FileWatch(const FileWatch&) = delete;
  FileWatch& operator=(const FileWatch&) = delete;
  ~FileWatch();

  /// Takes the file as it is now for unchanged.
  void accept(const std::filesystem::path& path);
  /// Takes it for changed.
  void forget(const std::filesystem::path& path);
  /// Changes to those that it has already are not forgotten.
  void watchOnly(const std::set<std::filesystem::path>& paths);

  /// Call takeChanged() when this can be read, and when the seconds have passed.
  int descriptor() const { return descriptor_; }
  std::optional<double> secondsUntilDue() const;
  std::vector<std::filesystem::path> takeChanged();
  /// Whether a file may have been written since then. It asks no file system.
  bool hasNews();
  /// A network's file system tells of nothing that another machine writes.
  void checkNow() { due_ = Clock::now(); }

 private:
  using Clock = std::chrono::steady_clock;

  void readEvents();

  int descriptor_;
  std::map<std::filesystem::path, FileStamp> stamps_;
  std::set<int> folders_;
  std::set<std::string> names_;
  bool mustPoll_ = false;
  std::optional<Clock::time_point> due_;
};

}  // namespace viewer
