#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "interop/ArrayView.h"
#include "inventor_cuda/formats/FileFormat.h"
#include "inventor_cuda/formats/samples/SampleRuns.h"

namespace inventor_cuda {

/// Arrays in host memory that have a sample for each vertex, but for the indices.
struct MeshArrays {
  ConstArrayView vertices;
  std::optional<ConstArrayView> normals;
  std::optional<ConstArrayView> colors;
  std::optional<ConstArrayView> texCoords;
  std::optional<ConstArrayView> labels;
  /// UINT32, with three components for triangles or two for lines.
  std::optional<ConstArrayView> indices;
};

/// A file that is to be written, in the format of its extension. Its errors name the file and the cause, and a failure
/// leaves an old file whole.
class Sink {
 public:
  enum Kind { ARRAY, MESH, EITHER, BYTES };

  /// Makes every check that needs no data, so make it before computing. `inputs` are files that must not be replaced.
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
