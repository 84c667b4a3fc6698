#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "algorithms/mesh/VectorReader.h"
#include "inventor_cuda/formats/io/ByteOrder.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/FileInput.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/points/Meshes.h"

namespace inventor_cuda {
namespace stl {
namespace {

constexpr std::size_t commentBytes = 80;
constexpr std::size_t headerBytes = commentBytes + 4;
constexpr std::size_t facetBytes = 50;

/// Merges corners at the same position, and numbers the vertices in the order of first use.
template <class Real>
class Welder {
 public:
  void add(std::array<Real, 3> corner) {
    if (2 * vertices.size() / 3 >= slots_.size()) grow();
    for (Real& number : corner) number += 0;  // Turns -0 into 0.
    std::uint32_t& slot = slotOf(corner.data());
    if (slot == 0) {
      if (vertices.size() / 3 >= UINT32_MAX) throw Error("it has more than 2^32 vertices");
      vertices.insert(vertices.end(), corner.begin(), corner.end());
      slot = static_cast<std::uint32_t>(vertices.size() / 3);
    }
    indices.push_back(slot - 1);
  }

  std::vector<Real> vertices;
  std::vector<std::uint32_t> indices;

 private:
  std::uint32_t& slotOf(const Real* corner) {
    const std::string_view bytes(reinterpret_cast<const char*>(corner), 3 * sizeof(Real));
    for (std::size_t place = std::hash<std::string_view>()(bytes);; ++place) {
      std::uint32_t& slot = slots_[place & (slots_.size() - 1)];
      if (slot == 0 ||
          bytes == std::string_view(reinterpret_cast<const char*>(&vertices[3 * (slot - 1ULL)]), bytes.size()))
        return slot;
    }
  }

  void grow() {
    slots_.assign(std::max<std::size_t>(4 * slots_.size(), 1024), 0);
    for (std::size_t vertex = 0; vertex < vertices.size() / 3; ++vertex) slotOf(&vertices[3 * vertex]) = vertex + 1;
  }

  std::vector<std::uint32_t> slots_;  ///< A hash table of vertices, counted from 1.
};

template <class Real>
Source arrayOf(const Welder<Real>& mesh, const std::string& comment, Reading& reading) {
  if (chooseMeshArray(reading, {"vertices", "indices"}) == "indices")
    return listOf(mesh.indices, ElementType::UINT32, 3, Meaning::VALUES);
  const ElementType type = sizeof(Real) == 4 ? ElementType::FLOAT : ElementType::DOUBLE;
  return inCommentedSpace(listOf(mesh.vertices, type, 3, Meaning::VECTORS), {comment});
}

Source readBinary(FileInput& file, Reading& reading) {
  const std::string header(file.take(headerBytes));
  std::size_t count = HeaderBytes{header}.at<std::uint32_t>(commentBytes);
  // A program that streams its facets cannot go back to count them.
  if (count == 0) count = (file.size() - headerBytes) / facetBytes;
  file.require(count * facetBytes);
  Welder<float> mesh;
  for (std::size_t facet = 0; facet < count; ++facet) {
    const HeaderBytes bytes{file.take(facetBytes)};
    for (std::size_t corner = 1; corner <= 3; ++corner) mesh.add(bytes.at<std::array<float, 3>>(12 * corner));
  }
  reading.finish(file);
  return arrayOf(mesh, header, reading);
}

Source readText(Input& file, Reading& reading) {
  Welder<double> mesh;
  std::string comment;
  bool isOpen = false;
  while (std::optional<std::string_view> line = file.takeLine()) {
    const auto fail = [&](const char* fault) { throw Error(fmt::format("line {}{}", file.linesTaken(), fault)); };
    for (std::string word; !(word = lowerCase(takeWord(*line))).empty();) {
      if (word == "solid" || word == "endsolid") {
        isOpen = word == "solid";
        comment += std::exchange(*line, {});
      } else if (word == "endloop" && mesh.indices.size() % 3 != 0) {
        fail(" ends a facet that has not three corners");
      } else if (word == "vertex") {
        std::array<double, 3> corner{};
        for (double& number : corner) number = parseReal(takeWord(*line)).value_or(NAN);
        if (!std::isfinite(corner[0] + corner[1] + corner[2]))
          fail(" is damaged or truncated: its vertex has not three numbers");
        mesh.add(corner);
      }
    }
  }
  if (isOpen || mesh.indices.size() % 3 != 0) throw Error("the file is truncated: it ends before its endsolid");
  return arrayOf(mesh, comment, reading);
}

}  // namespace
}  // namespace stl

bool startsAsStl(std::string_view start) {
  start = withoutByteOrderMark(start);
  return lowerCase(takeWord(start)) == "solid" && lowerCase(start.substr(0, 512)).find("facet") != std::string::npos;
}

Source openStl(Reading& reading) {
  const std::shared_ptr<FileInput> file = asFile(reading.input, reading.progress);
  reading.progress.expect(file->size());
  // Binary files may start with "solid" too, but only they have zero bytes.
  const std::string_view start = file->peek(stl::headerBytes + stl::facetBytes);
  std::string_view words = withoutByteOrderMark(start);
  const bool isText = startsAsUtf16(start) ||
                      (start.find('\0') == std::string::npos && lowerCase(takeWord(words)).starts_with("solid"));
  return isText ? stl::readText(*asUtf8(file), reading) : stl::readBinary(*file, reading);
}

void writeStl(OutputFile& file, const MeshArrays& mesh) {
  if (!mesh.indices || mesh.indices->layout.components != 3)
    throw Error("STL holds only triangles, and the shape has none; PLY and OBJ hold points and lines");
  const std::int64_t count = mesh.indices->layout.sampleCount();
  if (count > UINT32_MAX) throw Error(fmt::format("STL cannot count {} triangles", count));
  const World& world = mesh.vertices.layout.description.world;
  // In millimetres a molecule's vertices would be so close that other programs merge them.
  const bool hasLengths = !world.isMap() && std::ranges::all_of(world.axisUnits, metersIn) &&
                          metersIn(world.lengthUnit()) >= metersIn(Unit::MICROMETER);
  const double scale = hasLengths && world.lengthUnit() != Unit::MILLIMETER ? 1000 * metersIn(world.lengthUnit()) : 1;
  std::string comment = fmt::format("InventorCuda{}{}", world.space == World::anatomical ? " SPACE=RAS" : "",
                                    hasLengths ? " UNITS=mm" : "");
  // The binary form has only floats.
  const bool isText = mesh.vertices.layout.type == ElementType::DOUBLE;
  if (isText) {
    file.write("solid " + comment + '\n');
  } else {
    comment.resize(stl::commentBytes, ' ');
    file.write(comment);
    file.write(&count, 4);
  }

  using Point = algorithms::Vector3<double>;
  const algorithms::VectorReader vertices(mesh.vertices);
  const auto textOf = [](const Point& p) {
    return fmt::format("{} {} {}\n", exactText(p.x), exactText(p.y), exactText(p.z));
  };
  for (std::int64_t facet = 0; facet < count; ++facet) {
    const auto* const corners = static_cast<const std::uint32_t*>(mesh.indices->data) + 3 * facet;
    const auto at = [&](int corner) { return vertices.at<double>(corners[corner]) * scale; };
    Point normal = cross(at(1) - at(0), at(2) - at(0));
    if (lengthOf(normal) > 0) normal = normal * (1 / lengthOf(normal));
    if (isText) {
      file.write(fmt::format("facet normal {}outer loop\nvertex {}vertex {}vertex {}endloop\nendfacet\n",
                             textOf(normal), textOf(at(0)), textOf(at(1)), textOf(at(2))));
    } else {
      const std::array<algorithms::Float3, 5> record{normal.as<float>(), at(0).as<float>(), at(1).as<float>(),
                                                     at(2).as<float>()};
      file.write(record.data(), stl::facetBytes);
    }
  }
  if (isText) file.write("endsolid\n");
}

}  // namespace inventor_cuda
