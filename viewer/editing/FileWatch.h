#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <vector>

namespace viewer {

/// Changes when the file is written. A missing file has an empty stamp.
struct FileStamp {
  std::filesystem::file_time_type time;
  std::uintmax_t size = 0;

  bool operator==(const FileStamp&) const = default;
};
FileStamp stampOf(const std::filesystem::path& path);

/// Reports files that have been written. Uses inotify, and polls only if no watch can be added.
class FileWatch {
 public:
  FileWatch();
  FileWatch(const FileWatch&) = delete;
  FileWatch& operator=(const FileWatch&) = delete;
  ~FileWatch();

  /// Treats the file's current state as unchanged.
  void accept(const std::filesystem::path& path);
  /// Treats the file as changed.
  void forget(const std::filesystem::path& path);
  /// Replaces the set of watched files. Files that stay in the set keep their pending changes.
  void watchOnly(const std::set<std::filesystem::path>& paths);

  /// Call takeChanged() when this descriptor is readable, and after secondsUntilDue().
  int descriptor() const { return descriptor_; }
  std::optional<double> secondsUntilDue() const;
  std::vector<std::filesystem::path> takeChanged();
  /// Whether a file may have been written since the last takeChanged(). This does not access the file system.
  bool hasNews();
  /// Forces a check, since a network file system sends no events for what another machine writes.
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
