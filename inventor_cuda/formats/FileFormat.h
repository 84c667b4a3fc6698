#pragma once

#include <inventor_cuda/ArrayView.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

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

/// An application's own format of arrays, for SoCuda::addFormat(). Its functions fail by throwing a std::runtime_error
/// that gives the cause; the file's name is added.
struct FileFormat {
  struct Contents {
    Layout layout;
    /// Fills dense host memory with a box of the array. It may be called for any boxes in any order, and in any thread,
    /// though only in one at a time.
    std::function<void(const Box& box, void* samples)> read;
    /// That hold a part of the array. A change in one is noticed, and none is saved over.
    std::vector<std::filesystem::path>
        otherFiles{};  // NOLINT(readability-redundant-member-init): so it can be left out.
  };
  /// Takes the next bytes of the file.
  using Put = std::function<void(const void* bytes, std::size_t count)>;

  std::string name;
  /// With their dots, as in ".grid". They count for more than those of the library's formats, and than a file's start.
  std::vector<std::string> extensions;
  /// Reads the header. It is empty if the format is only written.
  std::function<Contents(const std::filesystem::path& file)> open;
  /// `forEachRun` passes all samples in their order to a function, in runs of any length, so that the array need never
  /// be in memory at once. The file appears only when it is whole. This is empty if the format is only read.
  std::function<void(const Layout& layout, const std::function<void(const Put&)>& forEachRun, const Put& put)> write;
};

}  // namespace inventor_cuda
