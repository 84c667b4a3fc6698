// Counts and numbers a surface's vertices and triangles. Vertices.cu writes them.
#include "algorithms/core/ForEach.h"
#include "algorithms/core/Words.h"
#include "algorithms/isosurface/Classify.h"
#include "algorithms/isosurface/CubeCases.h"
#include "algorithms/isosurface/Isosurface.h"
#include "algorithms/isosurface/Numbering.h"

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
    const std::int64_t word = masks.lattice.wordAt(x, y, z);
    Counts next = word > 0 ? sums[word - 1] : Counts{};
    const Counts end = sums[word];
    const auto siteAt = [&](int bit, std::uint32_t kind) {
      return Site{static_cast<std::uint32_t>(x * samplesPerWord + bit), static_cast<std::uint32_t>(y),
                  static_cast<std::uint32_t>(z), kind};
    };
    if (next.vertices < end.vertices) {
      crossings[word].firstVertex = static_cast<std::uint32_t>(next.vertices);
      const std::array<std::uint32_t, 3> along = crossings[word].along;
      for (std::uint32_t any = along[0] | along[1] | along[2]; any != 0; any &= any - 1) {
        UNROLL
        for (std::uint32_t axis = 0; axis < 3; ++axis) {
          if ((along[axis] >> lowestBit(any) & 1) != 0) vertices[next.vertices++] = siteAt(lowestBit(any), axis);
        }
      }
    }
    if (next.triangles == end.triangles) return;
    masks.forEachCutCell(word, masks.cornersAt(x, y, z), [&](int bit, const CubeCase& cell) {
      for (int first = 0; first < 3 * cell.triangleCount; first += 3)
        triangles[next.triangles++] =
            siteAt(bit, cell.edges[first] | cell.edges[first + 1] << 8 | cell.edges[first + 2] << 16);
    });
  }

  Masks masks;
  const Counts* sums;
  Crossings* crossings;
  Site* vertices;
  Site* triangles;
};

std::int64_t roomFor(std::int64_t count, std::int64_t room) {
  return count <= room && (count >= room / 16 || count == 0) ? room : count + count / 2;
}

}  // namespace

void Isosurface::extract(Stream stream, const ConstArrayView& volume, double level, bool isCapped) {
  Context& context = stream.context();
  volume_ = volume;
  level_ = level;
  lattice_ = Lattice(volume.layout.dimensions, isCapped);
  vertexCount_ = triangleCount_ = 0;
  if (volume.layout.sampleCount() == 0) return;
  if (cases_.context() != &context)
    stream.upload(cases_.reserve(context, sizeof(CubeCases)), cubeCases().data(), sizeof(CubeCases));

  const std::int64_t words = lattice_.wordCount();
  auto* const inside = masks_.reserveFor<std::uint32_t>(context, 3 * words);
  std::uint32_t* const finite = inside + words;
  std::uint32_t* const cells = finite + words;
  auto* const crossings = crossings_.reserveFor<Crossings>(context, words);
  auto* const counts = counts_.reserveFor<Counts>(context, words);
  const Masks masks{lattice_, inside, cells, static_cast<const CubeCase*>(cases_.data())};
  classify(stream, volume, level, lattice_, inside, finite);
  forEach(stream, lattice_.words, FindWholeCells{lattice_, finite, cells});
  forEach(stream, lattice_.words, Count{masks, crossings, counts});
  const Counts total = numberMesh(stream, counts, words, scanScratch_);
  vertexRoom_ = roomFor(total.vertices, vertexRoom_);
  triangleRoom_ = roomFor(total.triangles, triangleRoom_);
  forEach(stream, lattice_.words,
          ListSites{masks, counts, crossings, vertexSites_.reserveFor<Site>(context, vertexRoom_),
                    triangleSites_.reserveFor<Site>(context, triangleRoom_)});
  vertexCount_ = total.vertices;
  triangleCount_ = total.triangles;
}

}  // namespace inventor_cuda::algorithms
