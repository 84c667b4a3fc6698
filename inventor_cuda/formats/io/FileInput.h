#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <thread>
#include <utility>

#include "interop/Watch.h"
#include "inventor_cuda/formats/io/Descriptor.h"
#include "inventor_cuda/formats/io/Input.h"

namespace inventor_cuda {

/// Counts the bytes of a read. Any thread may advance it, and only the one that made it reports.
class Progress {
 public:
  explicit Progress(std::function<void(double fraction)> report = {}) : report_(std::move(report)) {}

  void expect(std::size_t bytes) { expected_ += bytes; }

  void advance(std::size_t bytes) {
    StopCheck().throwIfStopped();
    const auto done = static_cast<double>(done_ += bytes);
    if (!report_ || std::this_thread::get_id() != owner_) return;
    // 1 is kept for finish().
    const double fraction = std::min(done / static_cast<double>(expected_ + 1), 0.99);
    if (fraction >= reported_ + 0.005) report_(reported_ = fraction);
  }

  bool hasReported() const { return reported_ > 0; }

  void finish() {
    if (report_ && std::this_thread::get_id() == owner_) report_(1);
    report_ = {};
  }

 private:
  std::function<void(double)> report_;
  std::thread::id owner_ = std::this_thread::get_id();
  std::atomic<std::size_t> expected_ = 0;
  std::atomic<std::size_t> done_ = 0;
  double reported_ = 0;
};

class FileInput final : public Input {
 public:
  FileInput(const std::filesystem::path& path, Progress& progress);

  /// The rest of `source`, in a file that lives in memory.
  FileInput(Input& source, Progress& progress);

  /// The next `bytes` of `source`, in memory or in a temporary file.
  FileInput(Input& source, Progress& progress, std::size_t bytes);

  std::size_t size() const { return size_; }
  int descriptor() const { return file_.number(); }
  bool isCompressed() const override { return false; }

  /// For any thread. It leaves the position alone, and gives fewer bytes only at the end.
  std::size_t readAt(std::size_t offset, void* destination, std::size_t bytes) const;

 private:
  std::size_t fetch(char* destination, std::size_t bytes) override;
  std::size_t discard(std::size_t bytes) override;
  std::size_t mostUnfetched() const override { return size_ - position_; }

  std::size_t size_ = 0;
  Descriptor file_;
  std::size_t position_ = 0;
  Progress* progress_;
};

/// For a format that needs the size or random access: `input` itself if it is a plain file, or else a copy of its
/// decoded bytes.
std::shared_ptr<FileInput> asFile(const std::shared_ptr<Input>& input, Progress& progress);

}  // namespace inventor_cuda
