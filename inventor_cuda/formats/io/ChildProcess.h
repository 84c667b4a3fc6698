#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "inventor_cuda/formats/io/ChildMessage.h"
#include "inventor_cuda/formats/io/FileInput.h"

namespace inventor_cuda {

/// A helper program that reads a file with a library that may crash, loop or take all memory on damaged input.
/// ChildProgram.h is the helper's side. The helper starts at the first request, and again after a failure, a stop or a
/// fork(), so no request may rely on an earlier one. It serves one thread at a time.
class ChildProcess {
 public:
  /// `program` is a file name in the folder InventorCuda beside the library. If `file` is null, each request names its
  /// own file.
  ChildProcess(const char* program, std::shared_ptr<FileInput> file);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// Waits for the answer. Throws Stopped, or an Error that leaves naming the file to the caller.
  ChildMessage ask(const ChildMessage& request);
  /// The shared memory, of childMemoryBytes, as the program left it with its last answer.
  const char* memory() const;

 private:
  class Running;

  const char* program_;
  std::shared_ptr<FileInput> file_;
  std::unique_ptr<Running> running_;
};

/// Up to one child for each core. A child starts only when it gets work.
class ChildPool {
 public:
  explicit ChildPool(const char* program, std::shared_ptr<FileInput> file = nullptr)
      : program_(program), file_(std::move(file)) {}

  /// As forEachTask(), with at least one child and at most `most`.
  void forEach(std::int64_t count, std::int64_t most, const std::function<void(ChildProcess&, std::int64_t)>& task);

 private:
  const char* program_;
  std::shared_ptr<FileInput> file_;
  std::deque<ChildProcess> children_;
};

}  // namespace inventor_cuda
