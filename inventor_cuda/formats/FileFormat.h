#pragma once

#include <inventor_cuda/ArrayView.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace inventor_cuda {

/// A mesh in host memory. Every array but `indices` has one sample for each vertex.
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
    /// Fills dense host memory with a box of the array. It may be called for any boxes, in any order and from any
    /// thread, but never concurrently.
    std::function<void(const Box& box, void* samples)> read;
    /// Other files that hold a part of the array. Changes to them are noticed, and they are never overwritten.
    std::vector<std::filesystem::path>
        otherFiles{};  // NOLINT(readability-redundant-member-init): so it can be left out.
  };
  /// Takes the next bytes of the file.
  using Put = std::function<void(const void* bytes, std::size_t count)>;

  std::string name;
  /// With their dots, as in ".grid". They take precedence over the library's formats, and over detection by content.
  std::vector<std::string> extensions;
  /// Reads the header. Leave this empty if the format is only written.
  std::function<Contents(const std::filesystem::path& file)> open;
  /// `forEachRun` passes all samples in their order to a function, in runs of any length, so that the array need never
  /// be in memory at once. The file appears only when it is whole. This is empty if the format is only read.
  std::function<void(const Layout& layout, const std::function<void(const Put&)>& forEachRun, const Put& put)> write;
};

}  // namespace inventor_cuda
