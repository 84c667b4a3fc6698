#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "inventor_cuda/formats/io/Descriptor.h"

struct z_stream_s;

namespace inventor_cuda {

/// Throws if the target is read-only, if it is one of `inputs`, contains one or lies in one, or if its folder is not
/// writable. A Zarr store may replace only a store, and a file only a file.
void requireWritable(const std::filesystem::path& target, const std::vector<std::filesystem::path>& inputs,
                     bool isStore = false);

/// Writes a temporary file (the draft) beside the target, and renames it only on commit(). Errors leave naming the file
/// to the caller.
class OutputFile {
 public:
  OutputFile(const std::filesystem::path& path, bool isGzipped);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(const void* source, std::size_t bytes);
  void write(std::string_view text) { write(text.data(), text.size()); }
  /// Stores these bytes without compression, even in a gzipped file.
  void writeUnpacked(std::string_view bytes);
  /// Replaces the first bytes of a file that is not gzipped, for a header that tells of what follows.
  void rewriteStart(std::string_view bytes);
  void commit();

 private:
  void emit(std::string_view bytes, int flush);
  void setLevel(int level);

  std::filesystem::path target_;
  std::filesystem::path draft_;
  std::shared_ptr<z_stream_s> gzip_;
  /// While this is held, a signal that would end the program removes the draft first.
  std::shared_ptr<void> removalOnSignal_;
  Descriptor file_;
  std::string pending_;
};

/// Like OutputFile, for a Zarr store. It replaces nothing but another store.
class OutputFolder {
 public:
  explicit OutputFolder(const std::filesystem::path& path);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  const std::filesystem::path& draft() const { return draft_; }

  void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path draft_;
  std::shared_ptr<void> removalOnSignal_;
};

/// Any thread or process may call this. It creates the folders in `name`.
void writeIntoDraft(const std::filesystem::path& draft, const std::string& name, std::string_view bytes);

}  // namespace inventor_cuda
