#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <system_error>

#include "interop/Error.h"

namespace inventor_cuda {

[[noreturn]] inline void throwSystemError() { throw Error(std::generic_category().message(errno)); }

/// An open file.
class Descriptor {
 public:
  /// Takes what open() has just returned, and throws if that failed.
  explicit Descriptor(int number) : number_(number) {
    if (number < 0) throwSystemError();
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  int number() const { return number_; }

  void write(const void* source, std::size_t bytes) const {
    for (std::size_t done = 0; done < bytes;) {
      const ssize_t count = ::write(number_, static_cast<const char*>(source) + done, bytes - done);
      if (count < 0 && errno != EINTR) throwSystemError();
      if (count > 0) done += static_cast<std::size_t>(count);
    }
  }

  /// A network file system reports a full disk only now.
  void close() {
    const int status = ::close(number_);
    number_ = -1;
    if (status != 0) throwSystemError();
  }

 private:
  int number_;
};

}  // namespace inventor_cuda
