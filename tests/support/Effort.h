#pragma once

#include <ctime>
#include <string>

/// For cases that show that the work grows with the length of a text, and not with its square.
namespace test {

inline std::string repeated(const std::string& part, int count) {
  std::string text;
  while (count-- > 0) text += part;
  return text;
}

/// This thread's own time, which a busy machine does not lengthen.
template <class Work>
double secondsOf(const Work& work) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  };
  const double start = now();
  work();
  return now() - start;
}

}  // namespace test
