#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "interop/ArrayView.h"
#include "inventor_cuda/formats/FileFormat.h"
#include "inventor_cuda/formats/samples/SampleRuns.h"

namespace inventor_cuda {

/// A file that is to be written, in the format of its extension. Its errors name the file and the cause, and a failure
/// leaves an old file whole.
class Sink {
 public:
  enum Kind { ARRAY, MESH, EITHER, BYTES };

  /// Makes every check that needs no data, so construct the sink before computing. `inputs` are files that must not be
  /// replaced.
  explicit Sink(std::filesystem::path path, const std::vector<std::filesystem::path>& inputs = {}, Kind kind = ARRAY);

  void write(const SampleRuns& array) const;
  void write(const MeshArrays& mesh) const;
  void write(std::string_view bytes) const;

  struct Format;

 private:
  std::filesystem::path path_;
  const Format* format_ = nullptr;
  const FileFormat* added_ = nullptr;
};

}  // namespace inventor_cuda
