#include "inventor_cuda/formats/io/Drafts.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <mutex>
#include <random>

namespace inventor_cuda {
namespace {

namespace fs = std::filesystem;

constexpr std::array endingSignals{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ};
/// The names of the drafts that are being written. A signal's handler can take no lock.
constinit std::array<std::atomic<const char*>, 64> drafts{};
constinit std::atomic<bool> isEnding = false;

/// By system calls alone, since the C library's listing takes memory. Returns whether it is gone.
bool removeWithin(int parent, const char* name) {
  if (unlinkat(parent, name, 0) == 0 || errno == ENOENT) return true;
  const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (folder < 0) return false;
  alignas(dirent64) std::array<char, 2048> entries{};
  for (long size = 0;
       (size = syscall(SYS_getdents64, folder, entries.data(), entries.size() - sizeof(dirent64))) > 0;) {
    for (long at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(&entries[at]);
      const std::string_view own = entry->d_name;
      if (own != "." && own != "..") removeWithin(folder, entry->d_name);
      at += entry->d_reclen;
    }
  }
  close(folder);
  return unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

void removeDraftsAndEnd(int signal) {
  isEnding = true;
  for (const auto& draft : drafts) {
    if (const char* name = draft) removeDraft(name);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// A program that handles a signal itself goes on, and is left alone.
void replaceHandlers(void (*old)(int), void (*next)(int)) {
  for (const int signal : endingSignals) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler == old) std::signal(signal, next);
  }
}

}  // namespace

fs::path withLinksResolved(const fs::path& path) {
  std::error_code missing;
  const fs::path target = fs::canonical(path, missing);
  return missing ? path : target;
}

fs::path draftBeside(const fs::path& target) {
  return target.parent_path() / fmt::format(".inventor_cuda-{}.part", std::random_device{}());
}

void removeDraft(const char* name) noexcept {
  // Other threads may be finishing a file each.
  constexpr int mostTries = 20;
  for (int tries = 0; tries < mostTries; ++tries) {
    if (removeWithin(AT_FDCWD, name)) return;
  }
}

std::shared_ptr<void> removeOnSignal(const fs::path& draft) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  auto* const slot = std::ranges::find(drafts, nullptr, [](const auto& name) { return name.load(); });
  if (slot == drafts.end()) return nullptr;
  *slot = draft.c_str();
  replaceHandlers(SIG_DFL, removeDraftsAndEnd);
  return {slot, [](std::atomic<const char*>* finished) {
            const std::scoped_lock ending(mutex);
            *finished = nullptr;
            if (std::ranges::none_of(drafts, [](const auto& name) { return name.load() != nullptr; }))
              replaceHandlers(removeDraftsAndEnd, SIG_DFL);
          }};
}

void pauseIfEnding() {
  while (isEnding) pause();
}

void giveRightsOf(const struct stat& old, int draft) {
  // The rights of one group are not given to another.
  const bool keepsGroup = fchown(draft, old.st_uid, old.st_gid) == 0 || fchown(draft, -1, old.st_gid) == 0;
  fchmod(draft, old.st_mode & (keepsGroup ? 0777 : 0707));
}

}  // namespace inventor_cuda
