#include <fmt/format.h>
#include <inventor_cuda/Evaluation.h>
#include <inventor_cuda/SoCudaShape.h>

#include <tuple>

#include "algorithms/mesh/VertexArrays.h"
#include "inventor_cuda/core/FieldChecks.h"
#include "inventor_cuda/core/Memo.h"
#include "inventor_cuda/drawing/Coloring.h"
#include "inventor_cuda/drawing/Mesh.h"
#include "inventor_cuda/drawing/MeshBuffers.h"
#include "inventor_cuda/drawing/Samples.h"

using namespace inventor_cuda;
using namespace inventor_cuda::algorithms;

namespace {

static_assert(SoCudaShape::TRIANGLES == static_cast<int>(Mesh::Primitive::TRIANGLES));

/// The node's arrays, checked against each other.
struct ShapeArrays {
  ShapeArrays(const SoCudaShape& node, Memo& run)
      : vertices(&run.input(node.vertices)),
        normals(run.optionalInput(node.normals)),
        colors(run.optionalInput(node.colors)),
        texCoords(run.optionalInput(node.texCoords)),
        indices(run.optionalInput(node.indices)),
        hasFaceColors(colors && node.colorBinding.getValue() == SoCudaShape::PER_FACE) {
    checkVectors(node.vertices, vertices, 2);
    checkVectors(node.normals, normals, 3);
    checkVectors(node.texCoords, texCoords, 1);
    if (indices) checkIndices(node);
    if (!hasFaceColors) requireVertexCount(node.colors, colors, *vertices);
    if (hasFaceColors) checkFaceColors(node);
  }

  void checkFaceColors(const SoCudaShape& node) const {
    if (node.shapeType.getValue() != SoCudaShape::TRIANGLES || !indices)
      throw FieldError(node.colorBinding, "PER_FACE needs TRIANGLES with indices");
    const std::int64_t triangles = indices->layout().elementCount() / 3;
    if (colors->layout().sampleCount() != triangles)
      throw FieldError(node.colors,
                       fmt::format("there are {} samples for {} triangles", colors->layout().sampleCount(), triangles));
  }

  void checkVectors(const SoSFNode& field, const Array* array, int fewestComponents) const {
    requireVectors(field, array, fewestComponents);
    requireVertexCount(field, array, *vertices);
  }

  void checkIndices(const SoCudaShape& node) const {
    const int type = node.shapeType.getValue();
    if (type == SoCudaShape::GRID) throw FieldError(node.indices, "a GRID takes no indices");
    requireVectors(node.indices, indices, 1);
    const Statistics& range = indices->statistics();
    if (range.nanCount > 0) throw FieldError(node.indices, "an index is NaN");
    if (range.min < 0)
      throw FieldError(node.indices, fmt::format("the index {:g} is negative; separators are not used", range.min));
    if (range.max > static_cast<double>(vertexCount() - 1)) {
      throw FieldError(node.indices, fmt::format("the index {:g} is beyond the {} vertices", range.max, vertexCount()));
    }
    const int corners = type == SoCudaShape::TRIANGLES ? 3 : type == SoCudaShape::LINES ? 2 : 1;
    if (range.count % corners != 0) {
      throw FieldError(node.indices,
                       fmt::format("there are {} indices, which is not a multiple of {}", range.count, corners));
    }
  }

  std::int64_t vertexCount() const { return vertices->layout().sampleCount(); }

  Array* vertices;
  Array* normals;
  Array* colors;
  Array* texCoords;
  Array* indices;
  bool hasFaceColors;

  /// The array whose values a pick reports.
  Array& sampled() const { return colors ? *colors : *vertices; }
};

std::int64_t capacityOf(const Array& indices) { return indices.capacity() * indices.layout().components; }

std::int64_t vertexAt(Stream stream, ConstArrayView indices, std::int64_t corner) {
  indices.layout.components = 1;
  return std::llround(valuesAt(stream, indices, corner)[0]);
}

/// Gives each corner of an indexed mesh a vertex of its own, which a facet's normal or colour needs.
class Unwelder {
 public:
  ConstArrayView unweld(Mesh::Part part, const Array& source, const Array& indices, bool isPerFace) {
    Copy& copy = copies_[part];
    const Layout layout{source.layout().type,
                        {indices.layout().elementCount(), 1, 1},
                        source.layout().components,
                        identityMatrix,
                        source.layout().description};
    const ArrayView result{
        copy.memory.reserve(source.context(), std::max(layout.byteCount(), capacityOf(indices) * layout.sampleBytes())),
        layout};
    if (const std::tuple versions(source.version(), indices.version(), isPerFace); versions != copy.versions) {
      gatherSamples(source.context().stream(), source.view(), isPerFace ? ConstArrayView() : indices.view(), result);
      copy.versions = versions;
    }
    return result;
  }

 private:
  struct Copy {
    Buffer memory;
    std::tuple<std::uint64_t, std::uint64_t, bool> versions;
  };

  std::array<Copy, Mesh::PART_COUNT> copies_;
};

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaShape, SoCudaMeshShape)

SoCudaShape::SoCudaShape() {
  SO_NODE_CONSTRUCTOR(SoCudaShape);
  SO_CUDA_ADD_FIELD(shapeType, (POINTS), "How the vertices are joined");
  SO_CUDA_ADD_FIELD(vertices, (nullptr), "x and y, or x, y and z; a fourth component is ignored");
  SO_CUDA_ADD_FIELD(normals, (nullptr),
                    "Without them triangles are lit as facets, a grid is smooth, and the rest is not lit");
  SO_CUDA_ADD_FIELD(colors, (nullptr), "RGB or RGBA (UINT8 up to 255, floats up to 1), or a scalar for the colour map");
  SO_CUDA_ADD_FIELD(colorBinding, (PER_VERTEX), "With PER_FACE, colors has a sample for each triangle of indices");
  SO_CUDA_ADD_FIELD(colorMap, (nullptr), "An SoCudaColorMap for colors");
  SO_CUDA_ADD_FIELD(texCoords, (nullptr), "s and t; a grid has its own");
  SO_CUDA_ADD_FIELD(indices, (nullptr), "Each element names a vertex, counting from 0; there are no separators");
  defineEnum(colorBinding, {"PER_VERTEX", "PER_FACE"});
  defineEnum(shapeType, {"POINTS", "LINES", "LINE_STRIP", "TRIANGLES", "GRID"});
}

Mesh SoCudaShape::describe(Memo& run, bool isForDrawing) const {
  const auto* map = settingsIn<SoCudaColorMap>(colorMap);
  const ShapeArrays arrays(*this, run);
  const int type = shapeType.getValue();
  const bool makesFacets = isForDrawing && type == TRIANGLES && !arrays.normals;
  const bool unwelds = (makesFacets && arrays.indices) || arrays.hasFaceColors;
  const auto viewOf = [&](Mesh::Part part, const Array& array) {
    return unwelds ? Evaluation(run).state<Unwelder>().unweld(part, array, *arrays.indices,
                                                              part == Mesh::COLORS && arrays.hasFaceColors)
                   : array.view();
  };
  const auto stampOf = [&](const Array& array) {
    return Mesh::Stamp{array.version(), {unwelds ? static_cast<std::int64_t>(arrays.indices->version()) : 0}};
  };

  Mesh mesh;
  const ConstArrayView positions = viewOf(Mesh::POSITIONS, *arrays.vertices);
  mesh.placeAs(*arrays.vertices);
  const Double3 origin = mesh.origin;
  mesh.setPositions(stampOf(*arrays.vertices), positions);
  mesh.indexCapacity = arrays.indices ? capacityOf(*arrays.indices) : 0;
  mesh.vertexCapacity = unwelds ? mesh.indexCapacity : arrays.vertices->capacity();
  mesh.bounds = [array = arrays.vertices] { return boundsOfVertices(*array); };
  mesh.sampled = arrays.sampled().view();
  if (arrays.hasFaceColors) {
    mesh.sampleOf = [](Stream /*stream*/, const Hit& hit) { return hit.nearestVertex / 3; };
  } else if (unwelds) {
    mesh.sampleOf = [corners = arrays.indices->view()](Stream stream, const Hit& hit) {
      return vertexAt(stream, corners, hit.nearestVertex);
    };
  }

  Mesh::Stamp computedNormals = stampOf(*arrays.vertices);
  computedNormals.details[1] = type;
  if (type == GRID) {
    const Dimensions size = asImage(positions, vertices).layout.dimensions;
    const Grid grid{size[0], size[1]};
    mesh.setGrid(grid, {});
    mesh.set<Float3>(Mesh::NORMALS, computedNormals,
                     [=](Stream stream, Float3* out) { writeGridNormals(stream, positions, origin, grid, out); });
  } else {
    mesh.primitive = static_cast<Mesh::Primitive>(type);
  }
  if (makesFacets) {
    mesh.set<Float3>(Mesh::NORMALS, computedNormals,
                     [=](Stream stream, Float3* out) { writeFacetNormals(stream, positions, origin, out); });
  }
  mesh.isTwoSided = mesh.has(Mesh::NORMALS) && !arrays.normals;

  if (arrays.normals) mesh.setVectors(Mesh::NORMALS, stampOf(*arrays.normals), viewOf(Mesh::NORMALS, *arrays.normals));
  if (arrays.texCoords)
    mesh.setVectors(Mesh::TEX_COORDS, stampOf(*arrays.texCoords), viewOf(Mesh::TEX_COORDS, *arrays.texCoords));
  if (arrays.indices && !unwelds) {
    mesh.indexCount = arrays.indices->layout().elementCount();
    mesh.set<std::uint32_t>(
        Mesh::INDICES, stampOf(*arrays.indices),
        [source = arrays.indices->view()](Stream stream, std::uint32_t* out) { writeIndices(stream, source, out); });
  }
  if (arrays.colors) {
    auto& coloring = Evaluation(run).state<Coloring>();
    coloring.update(*arrays.colors, map, imageRuleOf(map, arrays.colors->layout()));
    Mesh::Stamp stamp = stampOf(*arrays.colors);
    stamp.details[2] = arrays.hasFaceColors ? 1 : 0;
    stamp.details[1] = map ? static_cast<std::int64_t>(map->getNodeId()) : 0;
    mesh.set<Rgba>(Mesh::COLORS, stamp,
                   [source = viewOf(Mesh::COLORS, *arrays.colors), shades = coloring.colors()](
                       Stream stream, Rgba* out) { colorize(stream, source, shades, {}, {out}); });
    mesh.isTranslucent = coloring.isTranslucent();
    mesh.legends = coloring.legends(arrays.colors->layout().description.valueUnit);
  }
  return mesh;
}
