#include "editing/FileWatch.h"

#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

namespace viewer {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

FileWatch::FileWatch() : descriptor_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {}

FileWatch::~FileWatch() {
  if (descriptor_ >= 0) close(descriptor_);
}

FileStamp stampOf(const fs::path& path) {
  std::error_code missing;
  // A Zarr store is a folder, so use the stamp of its metadata file.
  fs::path file = path;
  for (const char* name : {".zgroup", ".zarray", "zarr.json"}) {
    if (fs::exists(path / name, missing)) file = path / name;
  }
  const FileStamp stamp{fs::last_write_time(file, missing), fs::file_size(file, missing)};
  return missing ? FileStamp{} : stamp;
}

void FileWatch::accept(const fs::path& path) { stamps_[path] = stampOf(path); }

void FileWatch::forget(const fs::path& path) {
  stamps_[path] = {};
  checkNow();
}

void FileWatch::watchOnly(const std::set<fs::path>& paths) {
  std::erase_if(stamps_, [&](const auto& entry) { return !paths.contains(entry.first); });
  const std::set<int> earlier = std::exchange(folders_, {});
  names_.clear();
  mustPoll_ = false;
  for (const fs::path& path : paths) {
    if (!stamps_.contains(path)) accept(path);
    // Editors replace a file with a new one, so watch the folder. For a symbolic link, watch the target's folder too.
    std::error_code ignored;
    for (const fs::path& place : {fs::absolute(path, ignored), fs::weakly_canonical(path, ignored)}) {
      const int folder = inotify_add_watch(descriptor_, place.parent_path().c_str(), IN_CLOSE_WRITE | IN_MOVED_TO);
      mustPoll_ |= folder < 0 && errno != ENOENT;
      folders_.insert(folder);
      names_.insert(place.filename());
    }
    if (stampOf(path) != stamps_[path] || mustPoll_) checkNow();
  }
  for (const int folder : earlier) {
    if (!folders_.contains(folder)) inotify_rm_watch(descriptor_, folder);
  }
}

void FileWatch::readEvents() {
  alignas(inotify_event) std::array<char, 4096> events{};
  for (ssize_t size = 0; (size = read(descriptor_, events.data(), events.size())) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const auto* event = reinterpret_cast<const inotify_event*>(&events[at]);
      at += static_cast<ssize_t>(sizeof(inotify_event) + event->len);
      // After the delay, an editor has finished writing, and a kernel's own timer is due to check its file.
      const bool matters = (event->mask & IN_Q_OVERFLOW) != 0 || (event->len > 0 && names_.contains(event->name));
      if (matters && !due_) due_ = Clock::now() + 250ms;
    }
  }
}

std::optional<double> FileWatch::secondsUntilDue() const {
  return due_ ? std::optional(std::chrono::duration<double>(*due_ - Clock::now()).count()) : std::nullopt;
}

bool FileWatch::hasNews() {
  readEvents();
  return due_.has_value();
}

std::vector<fs::path> FileWatch::takeChanged() {
  readEvents();
  std::vector<fs::path> changed;
  if (!due_ || Clock::now() < *due_) return changed;
  due_ = mustPoll_ ? std::optional(Clock::now() + 1s) : std::nullopt;
  for (auto& [path, known] : stamps_) {
    // An editor may remove or empty the file before it writes it.
    if (const FileStamp now = stampOf(path); now.size > 0 && std::exchange(known, now) != now) changed.push_back(path);
  }
  return changed;
}

}  // namespace viewer
