#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace inventor_cuda {

/// As OutputFile, for a Zarr store. It replaces nothing but another one.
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

/// For any thread or process. It makes the folders that `name` has.
void writeIntoDraft(const std::filesystem::path& draft, const std::string& name, std::string_view bytes);

}  // namespace inventor_cuda
