#include "algorithms/color/SampleColors.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/core/Words.h"
#include "algorithms/isosurface/CubeCases.h"
#include "algorithms/isosurface/LabelSurfaces.h"

namespace inventor_cuda::algorithms {
namespace {

using Place = Vector3<std::int64_t>;

/// An edge between two labels has a vertex for each end that is not background. The element 2 * axis + end, called a
/// side, has a bit for each such vertex whose edge starts at one of a word's samples.
using LabelEdges = std::array<std::uint32_t, 6>;

/// Where a vertex's edge starts, and its side.
struct LabelVertex {
  PORTABLE Place step() const { return {side / 2 == 0, side / 2 == 1, side / 2 == 2}; }
  PORTABLE Place inside() const { return start + step() * (side % 2); }
  PORTABLE Place outside() const { return start + step() * (1 - side % 2); }

  Place start;
  std::int64_t side;
};

struct LabelGrid {
  explicit LabelGrid(const ConstArrayView& labels) : values(labels), lattice(labels.layout.dimensions, true) {}

  PORTABLE std::int64_t indexOf(Place place) const {
    return (place.z * lattice.samples[1] + place.y) * lattice.samples[0] + place.x;
  }

  /// Beyond the volume is background.
  PORTABLE std::int64_t at(Place place) const {
    const Dimensions& size = lattice.samples;
    const bool exists =
        place.x >= 0 && place.y >= 0 && place.z >= 0 && place.x < size[0] && place.y < size[1] && place.z < size[2];
    return exists ? labelAt(values, indexOf(place)) : 0;
  }

  /// Calls `visit(bit, corners)` with the corner labels of each of a word's cells that has more than one label.
  template <class Visit>
  PORTABLE void forEachCutCell(std::int64_t x, std::int64_t y, std::int64_t z, const Visit& visit) const {
    std::array<std::int64_t, 8> corners{};
    NO_UNROLL
    for (int bit = -1; bit < samplesPerWord; ++bit) {
      NO_UNROLL
      for (int row = 0; row < 4; ++row) {
        corners[2 * row] = corners[2 * row + 1];
        corners[2 * row + 1] = at({x * samplesPerWord + bit, y - 1 + row % 2, z - 1 + row / 2});
      }
      bool isCut = false;
      for (const std::int64_t label : corners) isCut |= label != corners[0];
      if (isCut && bit >= 0) visit(bit, corners);
    }
  }

  LabelReader values;
  Lattice lattice;
};

/// Calls `visit(inside)` once for each label of a cell, with a bit for each corner that has that label.
template <class Visit>
PORTABLE void forEachLabel(const std::array<std::int64_t, 8>& corners, const Visit& visit) {
  NO_UNROLL
  for (int first = 0; first < 8; ++first) {
    std::uint32_t inside = 0;
    for (int corner = 0; corner < 8; ++corner)
      inside |= static_cast<std::uint32_t>(corners[corner] == corners[first]) << corner;
    if (corners[first] != 0 && lowestBit(inside) == first) visit(inside);
  }
}

struct CountLabelMesh {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    LabelEdges found{};
    Counts count{};
    grid.forEachCutCell(x, y, z, [&](int bit, const std::array<std::int64_t, 8>& corners) {
      UNROLL
      for (int side = 0; side < 6; ++side) {
        const std::int64_t end = corners[1 << side / 2];
        const bool hasVertex = end != corners[0] && (side % 2 == 0 ? corners[0] : end) != 0;
        found[side] |= static_cast<std::uint32_t>(hasVertex) << bit;
        count.vertices += hasVertex ? 1 : 0;
      }
      forEachLabel(corners, [&](std::uint32_t inside) { count.triangles += cases[inside].triangleCount; });
    });
    edges[grid.lattice.wordAt(x, y, z)] = found;
    counts[grid.lattice.wordAt(x, y, z)] = count;
  }

  LabelGrid grid;
  const CubeCase* cases;
  LabelEdges* edges;
  Counts* counts;
};

/// A word's vertices are in the order of their sides, and then of their samples.
struct ListLabelVertices {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    y += first[1];
    z += first[2];
    const std::int64_t word = lattice.wordAt(x, y, z);
    std::int64_t next = (word > 0 ? sums[word - 1].vertices : 0) - skipped;
    for (int side = 0; side < 6; ++side) {
      for (std::uint32_t left = edges[word][side]; left != 0; left &= left - 1)
        vertices[next++] = {{x * samplesPerWord + lowestBit(left) - 1, y - 1, z - 1}, side};
    }
  }

  Lattice lattice;
  Dimensions first;
  std::int64_t skipped;
  const LabelEdges* edges;
  const Counts* sums;
  LabelVertex* vertices;
};

struct WriteLabelIndices {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    y += first[1];
    z += first[2];
    const std::int64_t word = grid.lattice.wordAt(x, y, z);
    std::int64_t next = word > 0 ? sums[word - 1].triangles : 0;
    if (next == sums[word].triangles) return;
    grid.forEachCutCell(x, y, z, [&](int bit, const std::array<std::int64_t, 8>& corners) {
      forEachLabel(corners, [&](std::uint32_t inside) {
        const CubeCase& cell = cases[inside];
        for (int corner = 0; corner < 3 * cell.triangleCount; ++corner) {
          const int edge = cell.edges[isMirrored ? corner + 2 - corner % 3 * 2 : corner];
          const int side = edge / 8 * 2 + ((inside >> edge % 8 & 1) != 0 ? 0 : 1);
          indices[3 * (next - skipped) + corner] =
              vertexAt(x * samplesPerWord + bit + (edge & 1), y + (edge >> 1 & 1), z + (edge >> 2 & 1), side);
        }
        next += cell.triangleCount;
      });
    });
  }

  PORTABLE std::uint32_t vertexAt(std::int64_t x, std::int64_t y, std::int64_t z, int side) const {
    const std::int64_t word = grid.lattice.wordAt(x / samplesPerWord, y, z);
    std::int64_t vertex = word > 0 ? sums[word - 1].vertices : 0;
    for (int before = 0; before < side; ++before) vertex += countBits(edges[word][before]);
    return static_cast<std::uint32_t>(vertex + countBits(edges[word][side] & ((1U << x % samplesPerWord) - 1)));
  }

  LabelGrid grid;
  Dimensions first;
  std::int64_t skipped;
  const CubeCase* cases;
  const LabelEdges* edges;
  const Counts* sums;
  bool isMirrored;
  std::uint32_t* indices;
};

/// Writes positions or normals. The sums are of integers, so they are equal on all devices and on both sides of a wall.
struct ShapeLabelVertices {
  /// 1 4 6 4 1.
  static PORTABLE int binomial(std::int64_t offset) {
    return offset == 0 ? 6 : offset * offset == 1 ? 4 : offset * offset == 4 ? 1 : 0;
  }
  static PORTABLE int weightAt(Place offset) { return binomial(offset.x) * binomial(offset.y) * binomial(offset.z); }
  /// These weights have no second moment, so smoothing with them does not shrink round shapes.
  static PORTABLE int keepingWeightAt(Place offset) {
    return weightAt(offset) * static_cast<int>(9 - 2 * dot(offset, offset));
  }

  PORTABLE void operator()(std::int64_t index, std::int64_t /*y*/, std::int64_t /*z*/) const {
    const LabelVertex vertex = vertices[index];
    const Place step = vertex.step();
    const std::int64_t own = grid.at(vertex.inside());
    const std::int64_t other = grid.at(vertex.outside());
    int atStart = 0;
    int atEnd = 0;
    Place outwards{};
    NO_UNROLL
    for (int place = 0; place < 6 * 6 * 6; ++place) {
      const Place offset{place % 6 - 2, place / 6 % 6 - 2, place / 36 - 2};
      const Place fromEnd = offset - step;
      if (weightAt(offset) + weightAt(fromEnd) == 0) continue;
      const std::int64_t label = grid.at(vertex.start + offset);
      const int lead = label == own ? 1 : label == other ? -1 : 0;
      atStart += lead * keepingWeightAt(offset);
      atEnd += lead * keepingWeightAt(fromEnd);
      if (label == own) outwards = outwards - offset * weightAt(offset) - fromEnd * weightAt(fromEnd);
    }
    const int sign = vertex.side % 2 == 0 ? 1 : -1;
    if (writesNormals) {
      // A sheet one sample thick has as much of the label before the vertex as behind it.
      if (dot(outwards, step) * sign <= 0) outwards = outwards + step * (sign * 256 - dot(outwards, step));
      const Float3 normal = toWorld * rescaled(outwards.as<float>());
      const float length = lengthOf(normal);
      written[index] = length > 0 ? normal * (1 / length) : Float3{0, 0, 1};
      return;
    }
    // Smoothing would erase what is a sample or two thick, so a vertex moves only part of the way to a sample.
    constexpr float clearance = 0.25F;
    const bool fallsOutwards = (atStart - atEnd) * sign > 0;
    const float share = fallsOutwards ? clamped(static_cast<float>(atStart) / static_cast<float>(atStart - atEnd),
                                                clearance, 1 - clearance)
                                      : 0.5F;
    written[index] = movedBy(matrix, (origin + vertex.start).as<double>() + step.as<double>() * share).as<float>();
  }

  LabelGrid grid;
  const LabelVertex* vertices;
  Place origin;
  Matrix matrix;
  Basis<float> toWorld;
  bool writesNormals;
  Float3* written;
};

struct ColorLabelVertices {
  PORTABLE void operator()(std::int64_t index) const {
    written[index] = colors.ofSingle(grid.indexOf(vertices[index].inside()));
  }

  LabelGrid grid;
  const LabelVertex* vertices;
  SampleColors colors;
  Rgba* written;
};

struct CopyVertexLabels {
  PORTABLE void operator()(std::int64_t index) const {
    const auto* const label =
        static_cast<const std::byte*>(grid.values.data) + grid.indexOf(vertices[index].inside()) * bytes;
    for (std::int64_t byte = 0; byte < bytes; ++byte) written[index * bytes + byte] = label[byte];
  }

  LabelGrid grid;
  const LabelVertex* vertices;
  std::int64_t bytes;
  std::byte* written;
};

constexpr double labelInstructions = 2e4;

template <class Item>
const Item* itemsIn(const Buffer& buffer) {
  return static_cast<const Item*>(buffer.data());
}

}  // namespace

void LabelSurfaces::count(Stream stream, const ConstArrayView& labels, const Dimensions& origin) {
  Counts* const counts = start(stream, labels, origin, true);
  if (!counts) return;
  auto* const edges = edges_.reserveFor<LabelEdges>(stream.context(), lattice_.wordCount());
  forEach(stream, lattice_.words, CountLabelMesh{LabelGrid(labels), itemsIn<CubeCase>(cases_), edges, counts},
          labelInstructions);
  number(stream);
}

std::size_t LabelSurfaces::listBytes() const { return vertexCount() * sizeof(LabelVertex); }

void LabelSurfaces::list(Stream stream) {
  if (vertexCount() == 0) return;
  forEach(
      stream, words_.size,
      ListLabelVertices{lattice_, words_.origin, skipped_.vertices, itemsIn<LabelEdges>(edges_), itemsIn<Counts>(sums_),
                        vertices_.reserveFor<LabelVertex>(stream.context(), vertexCount())});
}

void LabelSurfaces::shape(Stream stream, bool writesNormals, Float3* written) const {
  const Matrix& matrix = volume_.layout.matrix;
  forEach(stream, {vertexCount(), 1, 1},
          ShapeLabelVertices{LabelGrid(volume_), itemsIn<LabelVertex>(vertices_), origin_, matrix,
                             normalBasisOf(matrix), writesNormals, written},
          labelInstructions);
}

void LabelSurfaces::writePositions(Stream stream, Float3* positions) const { shape(stream, false, positions); }

void LabelSurfaces::writeNormals(Stream stream, Float3* normals) const { shape(stream, true, normals); }

void LabelSurfaces::writeIndices(Stream stream, std::uint32_t* indices) const {
  if (triangleCount() == 0) return;
  forEach(stream, words_.size,
          WriteLabelIndices{LabelGrid(volume_), words_.origin, skipped_.triangles, itemsIn<CubeCase>(cases_),
                            itemsIn<LabelEdges>(edges_), itemsIn<Counts>(sums_),
                            volume_.layout.signedSampleVolume() < 0, indices},
          labelInstructions);
}

void LabelSurfaces::writeColors(Stream stream, const Colors& colors, Rgba* written) const {
  forEachIndex(stream, vertexCount(),
               ColorLabelVertices{LabelGrid(volume_), itemsIn<LabelVertex>(vertices_), {volume_, colors}, written});
}

void LabelSurfaces::writeLabels(Stream stream, void* labels) const {
  forEachIndex(
      stream, vertexCount(),
      CopyVertexLabels{LabelGrid(volume_), itemsIn<LabelVertex>(vertices_),
                       static_cast<std::int64_t>(volume_.layout.sampleBytes()), static_cast<std::byte*>(labels)});
}

std::vector<std::int64_t> LabelSurfaces::samplesOf(Stream stream, std::int64_t first, std::int64_t count,
                                                   const Dimensions& whole) const {
  std::vector<LabelVertex> found(count);
  if (count > 0) stream.download(found.data(), itemsIn<LabelVertex>(vertices_) + first, count * sizeof(LabelVertex));
  std::vector<std::int64_t> samples(count);
  for (std::int64_t index = 0; index < count; ++index) {
    const Place place = origin_ + found[index].inside();
    samples[index] = (place.z * whole[1] + place.y) * whole[0] + place.x;
  }
  return samples;
}

}  // namespace inventor_cuda::algorithms
