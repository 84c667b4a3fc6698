#include "inventor_cuda/formats/io/ChildProcess.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <link.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "inventor_cuda/formats/io/Parallel.h"

namespace inventor_cuda {
namespace {

/// It is found on loading, since the loader's path may be relative, and the host may change its folder.
const std::filesystem::path folderOfOurCode = [] {
  Dl_info place{};
  void* found = nullptr;
  dladdr1(&folderOfOurCode, &place, &found, RTLD_DL_LINKMAP);
  const char* const name = found ? static_cast<link_map*>(found)->l_name : "";
  std::error_code ignored;
  return std::filesystem::canonical(*name ? name : "/proc/self/exe", ignored).parent_path();
}();

std::string pathOfChild(const char* program) {
  const std::filesystem::path beside = folderOfOurCode / "InventorCuda" / program;
  // The tests link the library's code into their own executables.
  const std::filesystem::path fromBin = folderOfOurCode.parent_path() / "lib/InventorCuda" / program;
  return access(beside.c_str(), F_OK) != 0 && access(fromBin.c_str(), F_OK) == 0 ? fromBin : beside;
}

pid_t spawnChild(std::string path, int socket, int file, int memory) {
  // Copies with higher numbers, so that putting one in its place does not close another.
  const auto copyOf = [](int number) { return Descriptor(fcntl(number, F_DUPFD_CLOEXEC, CHILD_DESCRIPTOR_END)); };
  const std::array<Descriptor, 3> copies{copyOf(socket), copyOf(file), copyOf(memory)};
  // Other variables could tell a library to load plug-ins.
  const char* const libraries = std::getenv("LD_LIBRARY_PATH");
  std::string variable = fmt::format("LD_LIBRARY_PATH={}", libraries ? libraries : "");
  const std::array<char*, 2> environment{libraries ? variable.data() : nullptr};
  const std::array<char*, 2> arguments{path.data()};

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  for (int index = 0; index < 3; ++index) {
    posix_spawn_file_actions_addopen(&files, index, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_adddup2(&files, copies[index].number(), CHILD_SOCKET + index);
  }
  posix_spawnattr_t settings;
  posix_spawnattr_init(&settings);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&settings, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&settings, &signals);
  // In its own process group the child does not get Ctrl-C, which would look like a crash.
  posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int failure = posix_spawn(&child, path.c_str(), &files, &settings, arguments.data(), environment.data());
  posix_spawnattr_destroy(&settings);
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0)
    throw Error(fmt::format("its reader {} cannot be started: {}", path, std::generic_category().message(failure)));
  return child;
}

}  // namespace

class ChildProcess::Running {
 public:
  Running(const char* program, int file) : path_(pathOfChild(program)) {
    const Descriptor memory(memfd_create("samples", MFD_CLOEXEC | MFD_ALLOW_SEALING));
    // Seal the size: if the child could shrink the memory, reading it would crash the host program.
    if (ftruncate(memory.number(), childMemoryBytes) != 0 || fcntl(memory.number(), F_ADD_SEALS, F_SEAL_SHRINK) != 0)
      throwSystemError();
    void* const mapped = mmap(nullptr, childMemoryBytes, PROT_READ, MAP_SHARED, memory.number(), 0);
    if (mapped == MAP_FAILED) throwSystemError();
    memory_.reset(static_cast<char*>(mapped), [](char* start) { munmap(start, childMemoryBytes); });

    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throwSystemError();
    socket_ = std::make_unique<Descriptor>(ends[0]);
    child_ = spawnChild(path_, Descriptor(ends[1]).number(), file >= 0 ? file : memory.number(), memory.number());
  }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running() {
    if (isOurs()) reap();
  }

  bool isOurs() const { return parent_ == getpid(); }
  const char* memory() const { return memory_.get(); }

  ChildMessage ask(const ChildMessage& request) {
    ChildHeader header{static_cast<std::uint32_t>(request.bytes.size())};
    std::string bytes = std::string(reinterpret_cast<const char*>(&header), sizeof(header)) + request.bytes;
    transfer(POLLOUT, bytes.data(), bytes.size());
    transfer(POLLIN, reinterpret_cast<char*>(&header), sizeof(header));
    constexpr std::size_t longestAnswer = 1 << 28;
    if (header.bytes > longestAnswer) fail();
    bytes.resize(header.bytes);
    transfer(POLLIN, bytes.data(), bytes.size());
    if (header.isError) throw Error(printable(bytes));
    return {std::move(bytes)};
  }

 private:
  void transfer(short direction, char* bytes, std::size_t count) {
    // The child limits its own processor time. This timeout is for a child that sleeps, and allows for a slow disk.
    constexpr int millisecondsPerTurn = 20;
    constexpr int mostTurns = 5 * 60'000 / millisecondsPerTurn;
    pollfd wanted{socket_->number(), direction};
    for (int turns = 0; count > 0;) {
      StopCheck().throwIfStopped();
      if (poll(&wanted, 1, millisecondsPerTurn) == 0 && ++turns > mostTurns)
        throw Error("its reader has not answered for five minutes");
      const ssize_t moved = direction == POLLIN ? recv(wanted.fd, bytes, count, MSG_DONTWAIT)
                                                : send(wanted.fd, bytes, count, MSG_DONTWAIT | MSG_NOSIGNAL);
      if (moved < 0 && (errno == EAGAIN || errno == EINTR)) continue;
      if (moved <= 0) fail();
      bytes += moved;
      count -= moved;
    }
  }

  /// Ends the child and returns its status. Returns 0 if the host program has reaped it or ignores SIGCHLD. The pid may
  /// then belong to another process, so no signal is sent.
  int reap() {
    int status = 0;
    if (const pid_t child = std::exchange(child_, 0); child != 0 && waitpid(child, &status, WNOHANG) == 0) {
      kill(child, SIGKILL);
      while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
      }
    }
    return status;
  }

  [[noreturn]] void fail() {
    constexpr int statusOfLoader = 127;
    const int status = reap();
    if (WIFEXITED(status) && WEXITSTATUS(status) == statusOfLoader)
      throw Error(fmt::format("its reader {} cannot be started: a library that it needs is missing", path_));
    const int cause = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (cause == SIGPROF) throw Error("the file is damaged: its reader came to no end, and was stopped");
    throw Error(fmt::format("its reader has crashed{}, so the file is probably truncated or damaged",
                            cause ? fmt::format(" with signal {}", cause) : ""));
  }

  std::string path_;
  std::shared_ptr<char> memory_;
  /// Unlike a pipe, a socket can be written to without the risk of SIGPIPE.
  std::unique_ptr<Descriptor> socket_;
  pid_t parent_ = getpid();
  pid_t child_ = 0;
};

ChildProcess::ChildProcess(const char* program, std::shared_ptr<FileInput> file)
    : program_(program), file_(std::move(file)) {}

ChildProcess::~ChildProcess() = default;

ChildMessage ChildProcess::ask(const ChildMessage& request) try {
  if (!running_ || !running_->isOurs())
    running_ = std::make_unique<Running>(program_, file_ ? file_->descriptor() : -1);
  return running_->ask(request);
} catch (...) {
  running_.reset();
  throw;
}

const char* ChildProcess::memory() const { return running_->memory(); }

void ChildPool::forEach(std::int64_t count, std::int64_t most,
                        const std::function<void(ChildProcess&, std::int64_t)>& task) {
  const auto threads = static_cast<int>(std::clamp<std::int64_t>(most, 1, threadCount()));
  while (std::ssize(children_) < threads) children_.emplace_back(program_, file_);
  forEachTask(count, [&](std::int64_t index) { task(children_[threadNumber()], index); }, threads);
}

}  // namespace inventor_cuda
