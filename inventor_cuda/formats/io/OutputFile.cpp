#include "inventor_cuda/formats/io/OutputFile.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <memory>
#include <mutex>
#include <random>
#include <sstream>
#include <utility>

#include "interop/Watch.h"
#include "inventor_cuda/formats/io/FileNames.h"
#include "inventor_cuda/formats/io/Words.h"

/// An output is written under a temporary name (the draft), which is removed if the program is interrupted.
namespace inventor_cuda {
namespace {

namespace fs = std::filesystem;

constexpr std::array endingSignals{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ};
/// The names of the drafts that are being written. A signal's handler can take no lock.
constinit std::array<std::atomic<const char*>, 64> drafts{};
constinit std::atomic<bool> isEnding = false;

/// Uses only system calls, since opendir() allocates memory. Returns whether the entry is gone.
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

/// Removes a file, or a folder with its contents. It follows no link, and a signal handler may call it.
void removeDraft(const char* name) noexcept {
  // Retry, since other threads may still be adding one file each.
  constexpr int mostTries = 20;
  for (int tries = 0; tries < mostTries; ++tries) {
    if (removeWithin(AT_FDCWD, name)) return;
  }
}

void removeDraftsAndEnd(int signal) {
  isEnding = true;
  for (const auto& draft : drafts) {
    if (const char* name = draft) removeDraft(name);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// Replaces only `old`, so a program's own signal handlers are left alone.
void replaceHandlers(void (*old)(int), void (*next)(int)) {
  for (const int signal : endingSignals) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler == old) std::signal(signal, next);
  }
}

/// A link is written through, as an ordinary write would.
fs::path withLinksResolved(const fs::path& path) {
  std::error_code missing;
  const fs::path target = fs::canonical(path, missing);
  return missing ? path : target;
}

fs::path draftBeside(const fs::path& target) {
  return target.parent_path() / fmt::format(".inventor_cuda-{}.part", std::random_device{}());
}

/// While the result is held, a signal that would end the program removes the draft first. `draft` must outlive the
/// result.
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

/// Keeps a thread from adding to a draft that such a signal is removing.
void pauseIfEnding() {
  while (isEnding) pause();
}

/// Gives an open draft the owner and the permissions of the file that it replaces.
void giveRightsOf(const struct stat& old, int draft) {
  // The rights of one group are not given to another.
  const bool keepsGroup = fchown(draft, old.st_uid, old.st_gid) == 0 || fchown(draft, -1, old.st_gid) == 0;
  fchmod(draft, old.st_mode & (keepsGroup ? 0777 : 0707));
}

namespace fs = std::filesystem;

constexpr std::size_t writtenPieceBytes = 1 << 20;

std::shared_ptr<z_stream> startGzip() {
  std::shared_ptr<z_stream> stream(new z_stream{}, [](z_stream* finished) {
    deflateEnd(finished);
    delete finished;
  });
  // Measured data shrinks little more at the higher levels, which are several times slower.
  constexpr int gzipWrapper = 16;
  if (deflateInit2(stream.get(), Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + gzipWrapper, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  return stream;
}

/// The draft of a file that exists is private until it gets that file's rights.
mode_t draftModeFor(const fs::path& target) { return access(target.c_str(), F_OK) == 0 ? 0600 : 0666; }

bool holdsPyramid(const fs::path& store) {
  std::ostringstream attributes;
  attributes << std::ifstream(store / (fs::exists(store / "zarr.json") ? "zarr.json" : ".zattrs")).rdbuf();
  return attributes.str().find("\"multiscales\"") != std::string::npos;
}

/// Whether an entry at the top of a Zarr store is metadata, chunks or a level, which a new store would replace anyway.
bool isPartOfImage(const fs::directory_entry& entry) {
  const std::string name = entry.path().filename();
  if (!entry.is_directory() && (name == "zarr.json" || name.starts_with(".z") || name == ".DS_Store")) return true;
  if (!hasZarrMetadata(entry)) return name.find_first_not_of("c0123456789.") == std::string::npos;
  if (name.find_first_not_of("s0123456789") != std::string::npos || !holdsPyramid(entry.path().parent_path()))
    return false;
  const auto isNode = [](const fs::directory_entry& inner) { return inner.is_directory() && hasZarrMetadata(inner); };
  return exists(entry.path() / ".zarray") || std::ranges::none_of(fs::directory_iterator(entry), isNode);
}

void requireOnlyImage(const fs::path& store) {
  if (!hasZarrMetadata(store)) throw Error("something that is no Zarr store has this name");
  for (const fs::directory_entry& entry : fs::directory_iterator(store)) {
    if (!isPartOfImage(entry))
      throw Error(fmt::format("the store of this name also holds {}, which would be lost; choose another name",
                              inQuotes(entry.path().filename().string())));
  }
}

}  // namespace

void requireWritable(const fs::path& target, const std::vector<fs::path>& inputs, bool isStore) {
  for (const fs::path& input : inputs) {
    if (isStore && liesWithin(input, target)) throw Error("the scene reads from this folder, so choose another name");
    if (const std::optional<fs::path> store = zarrFolderOf(input); store && liesWithin(target, *store))
      throw Error("it lies in a Zarr store that the scene reads, so choose another place");
  }
  std::error_code ignored;
  const fs::file_status old = fs::status(target, ignored);
  if (fs::exists(old)) {
    if (std::ranges::any_of(inputs, [&](const fs::path& input) { return fs::equivalent(input, target, ignored); }))
      throw Error("the scene reads this file, so choose another name");
    if (isStore) requireOnlyImage(target);
    if (!isStore && !fs::is_regular_file(old))
      throw Error(fs::is_directory(old) ? "it is a directory" : "it is not a regular file");
    // Check the mode bits too: renaming needs only the folder's permission, and the superuser may write anything.
    const bool isReadOnly = (old.permissions() & static_cast<fs::perms>(0222)) == fs::perms::none;
    if (isReadOnly || faccessat(AT_FDCWD, target.c_str(), W_OK, AT_EACCESS) != 0) throw Error("it is read-only");
  }
  const fs::path folder = withLinksResolved(target).parent_path() / ".";
  if (faccessat(AT_FDCWD, folder.c_str(), W_OK | X_OK, AT_EACCESS) != 0) throwSystemError();
}

OutputFile::OutputFile(const fs::path& path, bool isGzipped)
    : target_(withLinksResolved(path)),
      draft_(draftBeside(target_)),
      gzip_(isGzipped ? startGzip() : nullptr),
      removalOnSignal_(removeOnSignal(draft_)),
      file_(open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, draftModeFor(target_))) {}

OutputFile::~OutputFile() {
  std::error_code alreadyRenamed;
  fs::remove(draft_, alreadyRenamed);
}

void OutputFile::write(const void* source, std::size_t bytes) {
  if (pending_.size() + bytes > writtenPieceBytes) {
    emit(pending_, Z_NO_FLUSH);
    pending_.clear();
  }
  std::string_view rest(static_cast<const char*>(source), bytes);
  for (; rest.size() > writtenPieceBytes; rest.remove_prefix(writtenPieceBytes))
    emit(rest.substr(0, writtenPieceBytes), Z_NO_FLUSH);
  pending_ += rest;
}

void OutputFile::writeUnpacked(std::string_view bytes) {
  setLevel(Z_NO_COMPRESSION);
  write(bytes);
  setLevel(Z_BEST_SPEED);
}

void OutputFile::rewriteStart(std::string_view bytes) {
  emit(std::exchange(pending_, {}), Z_NO_FLUSH);
  if (pwrite(file_.number(), bytes.data(), bytes.size(), 0) != std::ssize(bytes)) throwSystemError();
}

void OutputFile::setLevel(int level) {
  if (!gzip_) return;
  emit(std::exchange(pending_, {}), Z_SYNC_FLUSH);
  // All is flushed, so at most the end of a block is left to write.
  std::vector<Bytef> rest(64);
  gzip_->next_out = rest.data();
  gzip_->avail_out = static_cast<uInt>(rest.size());
  if (deflateParams(gzip_.get(), level, Z_DEFAULT_STRATEGY) != Z_OK) throw Error("zlib cannot change its level");
  file_.write(rest.data(), rest.size() - gzip_->avail_out);
}

void OutputFile::emit(std::string_view bytes, int flush) {
  StopCheck().throwIfStopped();
  if (!gzip_) return file_.write(bytes.data(), bytes.size());
  gzip_->next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  gzip_->avail_in = static_cast<uInt>(bytes.size());
  std::vector<Bytef> packed(writtenPieceBytes);
  do {
    gzip_->next_out = packed.data();
    gzip_->avail_out = static_cast<uInt>(packed.size());
    deflate(gzip_.get(), flush);
    file_.write(packed.data(), packed.size() - gzip_->avail_out);
  } while (gzip_->avail_out == 0);
}

void OutputFile::commit() {
  emit(pending_, Z_FINISH);
  std::error_code error;
  if (struct stat old{}; stat(target_.c_str(), &old) == 0) {
    giveRightsOf(old, file_.number());
    // Otherwise a power cut could leave neither the old contents nor the new.
    if (fdatasync(file_.number()) != 0 && errno != EINVAL) throwSystemError();
  }
  file_.close();
  fs::rename(draft_, target_, error);
  if (error) throw Error(error.message());
}

namespace {

namespace fs = std::filesystem;

/// Afterwards `draft` names the old folder.
void exchangeFolders(const fs::path& draft, const fs::path& target) {
  constexpr unsigned exchange = 2;  // RENAME_EXCHANGE, which older C libraries lack.
  if (syscall(SYS_renameat2, AT_FDCWD, draft.c_str(), AT_FDCWD, target.c_str(), exchange) == 0) return;
  // Network file systems cannot do it in one step.
  const fs::path aside = draftBeside(target);
  if (rename(target.c_str(), aside.c_str()) != 0) throwSystemError();
  std::error_code error;
  std::error_code ignored;
  fs::rename(draft, target, error);
  fs::rename(aside, error ? target : draft, ignored);
  if (error) throw Error(error.message());
}

}  // namespace

OutputFolder::OutputFolder(const fs::path& path)
    : target_(withLinksResolved(path)), draft_(draftBeside(target_)), removalOnSignal_(removeOnSignal(draft_)) {
  // The draft of a store that exists is private until it gets that store's rights.
  if (mkdir(draft_.c_str(), access(target_.c_str(), F_OK) == 0 ? 0700 : 0777) != 0) throwSystemError();
}

OutputFolder::~OutputFolder() { removeDraft(draft_.c_str()); }

void OutputFolder::commit() {
  // Something else may have taken the name since the work began.
  requireWritable(target_, {}, true);
  struct stat old{};
  if (stat(target_.c_str(), &old) != 0) {
    if (rename(draft_.c_str(), target_.c_str()) != 0) throwSystemError();
    return;
  }
  const Descriptor folder(open(draft_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  giveRightsOf(old, folder.number());
  // Otherwise a power cut could leave neither the old contents nor the new.
  if (syncfs(folder.number()) != 0 && errno != ENOSYS) throwSystemError();
  exchangeFolders(draft_, target_);
}

void writeIntoDraft(const fs::path& draft, const std::string& name, std::string_view bytes) {
  pauseIfEnding();
  // Truncate, since a worker that was killed may have left a part of the file.
  const auto create = [path = draft / name] {
    return open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  };
  int number = create();
  if (number < 0 && errno == ENOENT) {
    for (std::size_t end = 0; (end = name.find('/', end + 1)) != std::string::npos;) {
      if (mkdir((draft / name.substr(0, end)).c_str(), 0777) != 0 && errno != EEXIST) throwSystemError();
    }
    number = create();
  }
  Descriptor file(number);
  file.write(bytes.data(), bytes.size());
  file.close();
}

}  // namespace inventor_cuda
