#pragma once

#include <filesystem>
#include <memory>

#include "inventor_cuda/formats/io/Descriptor.h"
#include "inventor_cuda/formats/io/Input.h"
#include "inventor_cuda/formats/io/Progress.h"

namespace inventor_cuda {

class FileInput final : public Input {
 public:
  FileInput(const std::filesystem::path& path, Progress& progress);

  /// The rest of `source`, in a file that lives in memory.
  FileInput(Input& source, Progress& progress);

  /// The next `bytes` of it, in memory or in a temporary file.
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

/// `input` itself if it is a plain file, and else its decoded bytes, for a format that needs their count or any order.
std::shared_ptr<FileInput> asFile(const std::shared_ptr<Input>& input, Progress& progress);

}  // namespace inventor_cuda
