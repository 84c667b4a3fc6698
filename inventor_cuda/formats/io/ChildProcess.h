#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "inventor_cuda/formats/io/ChildMessage.h"
#include "inventor_cuda/formats/io/FileInput.h"

namespace inventor_cuda {

/// A program of ours that reads a file with a library which may crash, loop or take all memory if that is damaged.
/// ChildProgram.h is its side. It is started when it is asked, and again after a failure, a stop or a fork(), so no
/// request may rely on an earlier one. It serves one thread at a time.
class ChildProcess {
 public:
  /// `program` is its name in the folder InventorCuda beside the library. Without a file, requests name theirs.
  ChildProcess(const char* program, std::shared_ptr<FileInput> file);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// Waits for the answer. Throws Stopped, or an Error that leaves naming the file to the caller.
  ChildMessage ask(const ChildMessage& request);
  /// What the program has left in its childMemoryBytes with its last answer.
  const char* memory() const;

 private:
  class Running;

  const char* program_;
  std::shared_ptr<FileInput> file_;
  std::unique_ptr<Running> running_;
};

/// A child for each core, of which only those start that get work.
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
