#include "algorithms/core/ForEach.h"
#include "algorithms/mesh/VectorReader.h"
#include "algorithms/mesh/VertexArrays.h"

namespace inventor_cuda::algorithms {
namespace {

struct WriteVectors {
  PORTABLE void operator()(std::int64_t sample) const {
    for (int component = 0; component < width; ++component)
      vectors[sample * width + component] = source.part(sample, component);
  }

  VectorReader source;
  int width;
  float* vectors;
};

/// Subtracts an origin from the vertices before rounding them to floats.
struct ShiftedVertices {
  ShiftedVertices(const ConstArrayView& array, Double3 origin)
      : reader(array), origin(origin), isShifted(lengthOf(origin) > 0) {}

  PORTABLE Float3 at(std::int64_t vertex) const {
    return isShifted ? (reader.at<double>(vertex) - origin).as<float>() : reader.at(vertex);
  }

  VectorReader reader;
  Double3 origin;
  bool isShifted;
};

struct CopyPositions {
  PORTABLE void operator()(std::int64_t vertex) const { positions[vertex] = vertices.at(vertex); }

  ShiftedVertices vertices;
  Float3* positions;
};

struct CopyIndices {
  PORTABLE void operator()(std::int64_t index) const { indices[index] = source.as<std::uint32_t>(index); }

  ElementReader source;
  std::uint32_t* indices;
};

/// Normals from central differences, one-sided at the edges and beside holes.
struct WriteGridNormals {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t /*z*/) const {
    const Float3 centre = vertices.at(y * grid.width + x);
    const Float3 alongX = neighbour(x + 1, y, centre) - neighbour(x - 1, y, centre);
    const Float3 alongY = neighbour(x, y + 1, centre) - neighbour(x, y - 1, centre);
    normals[y * grid.width + x] = normalOf(alongX, alongY);
  }

  PORTABLE Float3 neighbour(std::int64_t x, std::int64_t y, Float3 centre) const {
    if (x < 0 || y < 0 || x >= grid.width || y >= grid.height) return centre;
    const Float3 vertex = vertices.at(y * grid.width + x);
    return isFinite(vertex) ? vertex : centre;
  }

  ShiftedVertices vertices;
  Grid grid;
  Float3* normals;
};

struct WriteFacetNormals {
  PORTABLE void operator()(std::int64_t triangle) const {
    const std::int64_t first = 3 * triangle;
    const Float3 corner = vertices.at(first);
    const Float3 normal = normalOf(vertices.at(first + 1) - corner, vertices.at(first + 2) - corner);
    normals[first] = normals[first + 1] = normals[first + 2] = normal;
  }

  ShiftedVertices vertices;
  Float3* normals;
};

template <class Word>
struct Gather {
  PORTABLE void operator()(std::int64_t sample) const {
    const std::int64_t from = indices.data ? indices.as<std::uint32_t>(sample) : sample / 3;
    for (std::int64_t word = 0; word < words; ++word) result[sample * words + word] = source[from * words + word];
  }

  ElementReader indices;
  const Word* source;
  Word* result;
  std::int64_t words;
};

template <class Word>
void gatherWords(Stream stream, const ConstArrayView& source, const ConstArrayView& indices, const ArrayView& result) {
  const auto words = static_cast<std::int64_t>(source.layout.sampleBytes() / sizeof(Word));
  forEachIndex(stream, result.layout.sampleCount(),
               Gather<Word>{ElementReader(indices), static_cast<const Word*>(source.data),
                            static_cast<Word*>(result.data), words});
}

}  // namespace

void writeVectors(Stream stream, const ConstArrayView& source, int width, float* vectors) {
  if (source.layout.type == ElementType::FLOAT && source.layout.components == width) {
    return stream.copy(vectors, source.data, source.layout.byteCount());
  }
  forEachIndex(stream, source.layout.sampleCount(), WriteVectors{VectorReader(source), width, vectors});
}

void writePositions(Stream stream, const ConstArrayView& vertices, Double3 origin, Float3* positions) {
  if (lengthOf(origin) == 0) return writeVectors(stream, vertices, 3, reinterpret_cast<float*>(positions));
  forEachIndex(stream, vertices.layout.sampleCount(), CopyPositions{{vertices, origin}, positions});
}

void writeIndices(Stream stream, const ConstArrayView& source, std::uint32_t* indices) {
  forEachIndex(stream, source.layout.elementCount(), CopyIndices{ElementReader(source), indices});
}

void writeGridNormals(Stream stream, const ConstArrayView& vertices, Double3 origin, Grid grid, Float3* normals) {
  forEach(stream, {grid.width, grid.height, 1}, WriteGridNormals{{vertices, origin}, grid, normals});
}

void writeFacetNormals(Stream stream, const ConstArrayView& vertices, Double3 origin, Float3* normals) {
  forEachIndex(stream, vertices.layout.sampleCount() / 3, WriteFacetNormals{{vertices, origin}, normals});
}

void gatherSamples(Stream stream, const ConstArrayView& source, const ConstArrayView& indices,
                   const ArrayView& result) {
  const bool inWords = source.layout.sampleBytes() % sizeof(std::uint32_t) == 0;
  (inWords ? gatherWords<std::uint32_t> : gatherWords<std::uint8_t>)(stream, source, indices, result);
}

}  // namespace inventor_cuda::algorithms
