// Writes the mesh that Isosurface.cu has numbered.
#include "algorithms/core/Elements.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/core/Words.h"
#include "algorithms/isosurface/Isosurface.h"

namespace inventor_cuda::algorithms {
namespace {

/// A vertex keeps this far from a sample that equals the level, so that no triangle collapses.
constexpr double clearance = 1.0 / 1024;

using Index = Vector3<std::int64_t>;

PORTABLE Index stepAlong(std::uint32_t axis) { return {axis == 0, axis == 1, axis == 2}; }

struct Field {
  /// NaN beyond the volume.
  PORTABLE double at(Index place) const {
    const Dimensions& size = lattice.samples;
    const bool exists =
        place.x >= 0 && place.y >= 0 && place.z >= 0 && place.x < size[0] && place.y < size[1] && place.z < size[2];
    return exists ? values.shown<double>((place.z * size[1] + place.y) * size[0] + place.x)
                  : std::numeric_limits<double>::quiet_NaN();
  }

  PORTABLE Index startOf(const Site& site) const {
    return Index{site.x, site.y, site.z} - Index{1, 1, 1} * std::int64_t{lattice.margin};
  }

  /// How far along an edge its vertex lies. A cap lies against the outermost samples.
  PORTABLE double crossing(double start, double end) const {
    const double share = std::isnan(start) ? 1 : (level / 2 - start / 2) / (end / 2 - start / 2);
    return share > clearance ? lesserOf(share, 1 - clearance) : clearance;
  }

  /// One-sided beside a hole or the volume's end.
  PORTABLE double slope(Index place, double centre, Index step) const {
    const double before = at(place - step);
    const double after = at(place + step);
    const double rise = (std::isfinite(after) ? after : centre) / 2 - (std::isfinite(before) ? before : centre) / 2;
    return std::isfinite(before) && std::isfinite(after) ? rise : 2 * rise;
  }

  PORTABLE Double3 gradient(Index place, double centre) const {
    return {slope(place, centre, {1, 0, 0}), slope(place, centre, {0, 1, 0}), slope(place, centre, {0, 0, 1})};
  }

  ElementReader values;
  Lattice lattice;
  double level;
  const Site* sites;
};

/// Computes in double precision, so that the CPU and the GPU round to the same floats.
struct WritePositions {
  PORTABLE void operator()(std::int64_t vertex) const {
    const Site site = field.sites[vertex];
    const Index start = field.startOf(site);
    const Index step = stepAlong(site.kind);
    const double share = field.crossing(field.at(start), field.at(start + step));
    positions[vertex] = movedBy(matrix, (origin + start).as<double>() + step.as<double>() * share).as<float>();
  }

  Field field;
  Index origin;
  Matrix matrix;
  Float3* positions;
};

struct WriteNormals {
  PORTABLE void operator()(std::int64_t vertex) const {
    const Site site = field.sites[vertex];
    const Index start = field.startOf(site);
    const Index step = stepAlong(site.kind);
    const double first = field.at(start);
    const double second = field.at(start + step);
    const double share = field.crossing(first, second);
    const Double3 downEdge = step.as<double>() * (first >= field.level ? 1.0 : -1.0);
    Double3 down = field.gradient(start, first) * (share - 1) - field.gradient(start + step, second) * share;
    // Central differences can miss a feature that is one sample wide, and are undefined on a cap.
    const double agreement = dot(down, downEdge);
    if (agreement <= 0) down = down + downEdge * (std::abs(first / 2 - second / 2) - agreement);
    if (std::isnan(first + second) || !isFinite(down)) down = downEdge;
    const double longest = greaterOf(std::abs(down.x), greaterOf(std::abs(down.y), std::abs(down.z)));
    const Float3 normal = toWorld * (down * (1 / longest)).as<float>();
    const float length = lengthOf(normal);
    normals[vertex] = length > 0 ? normal * (1 / length) : Float3{0, 0, 1};
  }

  Field field;
  Basis<float> toWorld;
  Float3* normals;
};

struct WriteIndices {
  PORTABLE void operator()(std::int64_t triangle) const {
    const Site cell = sites[triangle];
    UNROLL
    for (int corner = 0; corner < 3; ++corner)
      indices[3 * triangle + (isMirrored ? 2 - corner : corner)] = vertexOn(cell, cell.kind >> 8 * corner & 0xff);
  }

  PORTABLE std::uint32_t vertexOn(const Site& cell, std::uint32_t edge) const {
    const std::uint32_t x = cell.x + (edge & 1);
    const Crossings word =
        crossings[lattice.wordAt(x / samplesPerWord, cell.y + (edge >> 1 & 1), cell.z + (edge >> 2 & 1))];
    const std::uint32_t own = 1U << x % samplesPerWord;
    std::uint32_t vertex = word.firstVertex;
    UNROLL
    for (std::uint32_t axis = 0; axis < 3; ++axis)
      vertex += countBits(word.along[axis] & ((own - 1) | (axis < edge / 8 ? own : 0)));
    return vertex;
  }

  Lattice lattice;
  const Site* sites;
  const Crossings* crossings;
  bool isMirrored;
  std::uint32_t* indices;
};

}  // namespace

void Isosurface::writePositions(Stream stream, Float3* positions) const {
  const Field field{ElementReader(volume_), lattice_, level_, static_cast<const Site*>(vertexSites_.data())};
  forEachIndex(stream, vertexCount(), WritePositions{field, origin_, volume_.layout.matrix, positions});
}

void Isosurface::writeNormals(Stream stream, Float3* normals) const {
  const Field field{ElementReader(volume_), lattice_, level_, static_cast<const Site*>(vertexSites_.data())};
  forEachIndex(stream, vertexCount(), WriteNormals{field, normalBasisOf(volume_.layout.matrix), normals});
}

void Isosurface::writeIndices(Stream stream, std::uint32_t* indices) const {
  forEachIndex(
      stream, triangleCount(),
      WriteIndices{lattice_, static_cast<const Site*>(triangleSites_.data()),
                   static_cast<const Crossings*>(crossings_.data()), volume_.layout.signedSampleVolume() < 0, indices});
}

}  // namespace inventor_cuda::algorithms
