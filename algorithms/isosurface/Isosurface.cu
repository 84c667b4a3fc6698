// Counts and numbers a surface's vertices and triangles. Vertices.cu writes them.
#include "algorithms/core/ForEach.h"
#include "algorithms/core/Words.h"
#include "algorithms/isosurface/Classify.h"
#include "algorithms/isosurface/CubeCases.h"
#include "algorithms/isosurface/Isosurface.h"

namespace inventor_cuda::algorithms {
namespace {

/// A cell has the bit of its first corner, and is whole if all eight are finite.
struct FindWholeCells {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    std::uint32_t whole = ~0U;
    UNROLL
    for (int row = 0; row < 4; ++row)
      whole &=
          lattice.bits(finite, x, y + row % 2, z + row / 2) & lattice.nextBits(finite, x, y + row % 2, z + row / 2);
    cells[lattice.wordAt(x, y, z)] = whole;
  }

  Lattice lattice;
  const std::uint32_t* finite;
  std::uint32_t* cells;
};

struct Masks {
  /// For each corner of a word's cells, whether it is inside.
  using Corners = std::array<std::uint32_t, 8>;

  PORTABLE Corners cornersAt(std::int64_t x, std::int64_t y, std::int64_t z) const {
    Corners corners{};
    UNROLL
    for (int row = 0; row < 4; ++row) {
      corners[2 * row] = lattice.bits(inside, x, y + row % 2, z + row / 2);
      corners[2 * row + 1] = lattice.nextBits(inside, x, y + row % 2, z + row / 2);
    }
    return corners;
  }

  /// Calls `visit(bit, cubeCase)` for each of a word's cells that the surface passes through.
  template <class Visit>
  PORTABLE void forEachCutCell(std::int64_t word, const Corners& corners, const Visit& visit) const {
    std::uint32_t cut = 0;
    UNROLL
    for (int corner = 1; corner < 8; ++corner) cut |= corners[0] ^ corners[corner];
    for (cut &= cells[word]; cut != 0; cut &= cut - 1) {
      const int bit = lowestBit(cut);
      std::uint32_t insideCorners = 0;
      UNROLL
      for (int corner = 0; corner < 8; ++corner) insideCorners |= (corners[corner] >> bit & 1) << corner;
      visit(bit, cases[insideCorners]);
    }
  }

  /// Only the edges of whole cells count, so that every vertex has a triangle.
  PORTABLE Crossings crossingsAt(std::int64_t x, std::int64_t y, std::int64_t z, const Corners& corners) const {
    Crossings found{{corners[0] ^ corners[1], corners[0] ^ corners[2], corners[0] ^ corners[4]}, 0};
    if ((found.along[0] | found.along[1] | found.along[2]) == 0) return found;
    const auto cellsAt = [&](int backY, int backZ) { return lattice.bits(cells, x, y - backY, z - backZ); };
    const auto bothAt = [&](int backY, int backZ) {
      return cellsAt(backY, backZ) | lattice.previousBits(cells, x, y - backY, z - backZ);
    };
    found.along[0] &= cellsAt(0, 0) | cellsAt(1, 0) | cellsAt(0, 1) | cellsAt(1, 1);
    found.along[1] &= bothAt(0, 0) | bothAt(0, 1);
    found.along[2] &= bothAt(0, 0) | bothAt(1, 0);
    return found;
  }

  Lattice lattice;
  const std::uint32_t* inside;
  const std::uint32_t* cells;
  const CubeCase* cases;
};

struct Count {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    const std::int64_t word = masks.lattice.wordAt(x, y, z);
    const Masks::Corners corners = masks.cornersAt(x, y, z);
    const Crossings found = masks.crossingsAt(x, y, z, corners);
    int triangles = 0;
    masks.forEachCutCell(word, corners, [&](int /*bit*/, const CubeCase& cell) { triangles += cell.triangleCount; });
    crossings[word] = found;
    counts[word] = {countBits(found.along[0]) + countBits(found.along[1]) + countBits(found.along[2]), triangles};
  }

  Masks masks;
  Crossings* crossings;
  Counts* counts;
};

/// A word's vertices are in the order of their samples, and then of their axes.
struct ListSites {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    const bool isSelected = y < words.size[1] && z < words.size[2];
    y += words.origin[1];
    z += words.origin[2];
    const std::int64_t word = masks.lattice.wordAt(x, y, z);
    Counts next = word > 0 ? sums[word - 1] : Counts{};
    const Counts end = sums[word];
    if (next.vertices < end.vertices) crossings[word].firstVertex = static_cast<std::uint32_t>(next.vertices);
    if (!isSelected) return;
    const auto siteAt = [&](int bit, std::uint32_t kind) {
      return Site{static_cast<std::uint32_t>(x * samplesPerWord + bit), static_cast<std::uint32_t>(y),
                  static_cast<std::uint32_t>(z), kind};
    };
    if (next.vertices < end.vertices) {
      const std::array<std::uint32_t, 3> along = crossings[word].along;
      for (std::uint32_t any = along[0] | along[1] | along[2]; any != 0; any &= any - 1) {
        UNROLL
        for (std::uint32_t axis = 0; axis < 3; ++axis) {
          if ((along[axis] >> lowestBit(any) & 1) != 0)
            vertices[next.vertices++ - skipped.vertices] = siteAt(lowestBit(any), axis);
        }
      }
    }
    if (next.triangles == end.triangles) return;
    masks.forEachCutCell(word, masks.cornersAt(x, y, z), [&](int bit, const CubeCase& cell) {
      for (int first = 0; first < 3 * cell.triangleCount; first += 3)
        triangles[next.triangles++ - skipped.triangles] =
            siteAt(bit, cell.edges[first] | cell.edges[first + 1] << 8 | cell.edges[first + 2] << 16);
    });
  }

  Masks masks;
  Box words;
  Counts skipped;
  const Counts* sums;
  Crossings* crossings;
  Site* vertices;
  Site* triangles;
};

std::int64_t roomFor(std::int64_t count, std::int64_t room) {
  return count <= room && (count >= room / 16 || count == 0) ? room : count + count / 2;
}

Masks masksIn(const Lattice& lattice, const Buffer& masks, const Buffer& cases) {
  const auto* const inside = static_cast<const std::uint32_t*>(masks.data());
  return {lattice, inside, inside + 2 * lattice.wordCount(), static_cast<const CubeCase*>(cases.data())};
}

}  // namespace

void Isosurface::count(Stream stream, const ConstArrayView& volume, double level, bool isCapped,
                       const Dimensions& origin) {
  level_ = level;
  Counts* const counts = start(stream, volume, origin, isCapped);
  if (!counts) return;
  const std::int64_t words = lattice_.wordCount();
  auto* const inside = masks_.reserveFor<std::uint32_t>(stream.context(), 3 * words);
  std::uint32_t* const finite = inside + words;
  auto* const crossings = crossings_.reserveFor<Crossings>(stream.context(), words);
  classify(stream, volume, level, lattice_, inside, finite);
  forEach(stream, lattice_.words, FindWholeCells{lattice_, finite, finite + words});
  forEach(stream, lattice_.words, Count{masksIn(lattice_, masks_, cases_), crossings, counts});
  number(stream);
}

std::size_t Isosurface::listBytes() const {
  return (roomFor(vertexCount(), vertexRoom_) + roomFor(triangleCount(), triangleRoom_)) * sizeof(Site);
}

void Isosurface::list(Stream stream) {
  if (vertexCount() + triangleCount() == 0) return;
  vertexRoom_ = roomFor(vertexCount(), vertexRoom_);
  triangleRoom_ = roomFor(triangleCount(), triangleRoom_);
  // Triangles also use vertices of the next row and the next slice, so those words need `firstVertex` too.
  Dimensions reached = words_.size;
  for (int axis = 1; axis < 3; ++axis) reached[axis] += words_.end(axis) < lattice_.words[axis] ? 1 : 0;
  forEach(stream, reached,
          ListSites{masksIn(lattice_, masks_, cases_), words_, skipped_, static_cast<const Counts*>(sums_.data()),
                    static_cast<Crossings*>(crossings_.data()),
                    vertexSites_.reserveFor<Site>(stream.context(), vertexRoom_),
                    triangleSites_.reserveFor<Site>(stream.context(), triangleRoom_)});
}

}  // namespace inventor_cuda::algorithms
