#pragma once

#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

#include "inventor_cuda/formats/io/ChildMessage.h"

/// For the program that a ChildProcess starts, and not for the library.
namespace inventor_cuda::child {

/// Opens CHILD_FILE, even if that has no name.
inline constexpr const char* fileName = "/proc/self/fd/4";

/// The limit is relative to the memory mapped at the start, since a sanitizer has mapped terabytes by then.
inline void allowMemory(std::size_t bytes) {
  static const std::size_t atStart = [] {
    std::array<char, 32> pages{};
    if (std::FILE* const file = std::fopen("/proc/self/statm", "r")) {
      [[maybe_unused]] const std::size_t count = std::fread(pages.data(), 1, pages.size() - 1, file);
      std::fclose(file);
    }
    return std::strtoul(pages.data(), nullptr, 10) * sysconf(_SC_PAGESIZE);
  }();
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  limit.rlim_cur = std::min<rlim_t>(atStart + bytes, limit.rlim_max);
  setrlimit(RLIMIT_AS, &limit);
}

/// Sets the time and memory limits for one step that holds `bytes` at once. Each request starts with the limits for 0
/// bytes. Only processor time counts, so a slow disk or a busy machine uses none. SIGPROF ends the program at the
/// limit.
inline void allowStep(std::size_t bytes = 0) {
  constexpr std::size_t leastBytesPerSecond = 8 << 20;
  const itimerval timer{.it_value = {.tv_sec = static_cast<time_t>(3 + bytes / leastBytesPerSecond)}};
  setitimer(ITIMER_PROF, &timer, nullptr);
  allowMemory((std::size_t{1} << 30) + 4 * bytes);
}

/// Watches the socket, because PR_SET_PDEATHSIG would fire as soon as the thread that started us ends.
inline void endWithParent() {
  const auto wait = [](void* /*nothing*/) -> void* {
    for (pollfd parent{CHILD_SOCKET, POLLRDHUP}; poll(&parent, 1, -1) <= 0;) {
    }
    _exit(0);
  };
  if (pthread_t thread{}; pthread_create(&thread, nullptr, wait, nullptr) != 0) _exit(1);
}

/// Answers requests until the parent goes. `answer` may fill childMemoryBytes of `memory`, and throw.
[[noreturn]] inline void serve(ChildMessage (*answer)(ChildMessage& request, char* memory)) {
#ifdef SYS_close_range
  // Close inherited descriptors, so that the host program's pipes and sockets close when it closes them.
  syscall(SYS_close_range, CHILD_DESCRIPTOR_END, ~0U, 0);
#endif
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
  void* const memory = mmap(nullptr, childMemoryBytes, PROT_READ | PROT_WRITE, MAP_SHARED, CHILD_MEMORY, 0);
  if (memory == MAP_FAILED) _exit(1);
  endWithParent();

  const auto transfer = [](auto move, auto* bytes, std::size_t count) {
    for (std::size_t done = 0; done < count;) {
      const ssize_t moved = move(CHILD_SOCKET, reinterpret_cast<char*>(bytes) + done, count - done, 0);
      if (moved <= 0) _exit(0);
      done += moved;
    }
  };
  while (true) {
    ChildHeader header;
    transfer(recv, &header, sizeof(header));
    ChildMessage message{std::string(header.bytes, '\0')};
    transfer(recv, message.bytes.data(), header.bytes);
    allowStep();
    try {
      message = answer(message, static_cast<char*>(memory));
    } catch (const std::exception& error) {
      message.bytes = error.what();
      header.isError = 1;
    }
    header.bytes = message.bytes.size();
    transfer(send, &header, sizeof(header));
    transfer(send, message.bytes.data(), header.bytes);
  }
}

}  // namespace inventor_cuda::child
