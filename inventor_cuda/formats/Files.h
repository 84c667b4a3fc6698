#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>

/// Files whose failures are Errors that give the cause, and leave naming the file to the caller.
namespace inventor_cuda {

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  std::size_t remaining() const { return remaining_; }

  /// Reads nothing away.
  bool startsWith(std::string_view signature);

  /// Call it before allocating what a header promises.
  void require(std::size_t bytes) const;

  void read(void* destination, std::size_t bytes);

 private:
  std::unique_ptr<std::FILE, FileCloser> file_;
  std::size_t remaining_ = 0;
};

/// Writes beside the target, and takes its place only on commit().
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(const void* source, std::size_t bytes);
  void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path draft_;
  std::unique_ptr<std::FILE, FileCloser> file_;
};

}  // namespace inventor_cuda
