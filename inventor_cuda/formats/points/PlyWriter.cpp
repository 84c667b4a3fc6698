#include <fmt/format.h>

#include "inventor_cuda/formats/points/Meshes.h"
#include "inventor_cuda/formats/points/Ply.h"

namespace inventor_cuda {

void writePlyMesh(OutputFile& file, const MeshArrays& mesh) {
  const std::int64_t count = mesh.vertices.layout.sampleCount();
  std::string header = "ply\nformat binary_little_endian 1.0\n";
  for (const std::string& comment : commentsOn(mesh.vertices.layout.description.world))
    header += fmt::format("comment {}\n", comment);
  header += fmt::format("element vertex {}\n", count);
  struct Part {
    ConstArrayView array;
    std::string padding;
  };
  std::vector<Part> parts;
  const auto declare = [&](const std::optional<ConstArrayView>& array,
                           const std::array<const char*, maxComponents>& names, int fewest) {
    if (!array) return;
    const int properties = std::max(array->layout.components, fewest);
    for (int component = 0; component < properties; ++component)
      header += fmt::format("property {} {}\n", plyNameOf(array->layout.type), names.at(component));
    parts.push_back({*array, std::string((properties - array->layout.components) * sizeOf(array->layout.type), '\0')});
  };
  declare(mesh.vertices, {"x", "y", "z", "w"}, 3);
  declare(mesh.normals, {"nx", "ny", "nz"}, 3);
  declare(mesh.colors, {"red", "green", "blue", "alpha"}, 3);
  declare(mesh.texCoords, {"s", "t"}, 2);
  declare(mesh.labels, {"label"}, 1);

  const bool hasFaces = mesh.indices && mesh.indices->layout.components == 3;
  if (mesh.indices) {
    if (count > INT32_MAX) throw Error(fmt::format("PLY's indices cannot name {} vertices", count));
    header += fmt::format(
        "element {}{}\n{}", hasFaces ? "face " : "edge ", mesh.indices->layout.sampleCount(),
        hasFaces ? "property list uchar int vertex_indices\n" : "property int vertex1\nproperty int vertex2\n");
  }
  file.write(header + "end_header\n");

  const auto writeSample = [&](const ConstArrayView& array, std::int64_t index) {
    const std::size_t bytes = array.layout.sampleBytes();
    file.write(static_cast<const char*>(array.data) + index * bytes, bytes);
  };
  for (std::int64_t vertex = 0; vertex < count; ++vertex) {
    for (const Part& part : parts) {
      writeSample(part.array, vertex);
      file.write(part.padding);
    }
  }
  for (std::int64_t primitive = 0; mesh.indices && primitive < mesh.indices->layout.sampleCount(); ++primitive) {
    if (hasFaces) file.write("\3");
    writeSample(*mesh.indices, primitive);
  }
}

void writePly(OutputFile& file, const ConstArrayView& array) {
  if (array.layout.components < 2 || isComplex(array.layout.type)) {
    throw Error(
        fmt::format("PLY holds points of 2 to 4 real components, and the array has {} {}; save a shape for its mesh",
                    array.layout.components, nameOf(array.layout.type)));
  }
  const Meaning meaning = array.layout.description.meaning;
  if ((meaning == Meaning::COLORS || meaning == Meaning::CHANNELS) &&
      array.layout.sampleCount() > array.layout.dimensions[0])
    throw Error(
        fmt::format("PLY holds points, and the array is an image of {}; save a shape for its mesh", nameOf(meaning)));
  writePlyMesh(file, {array});
}

}  // namespace inventor_cuda
