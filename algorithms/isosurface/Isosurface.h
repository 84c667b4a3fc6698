#pragma once

#include <cstdint>

#include "algorithms/isosurface/Numbering.h"

namespace inventor_cuda::algorithms {

/// Where the surface crosses the edges that start at a word's samples, by axis.
struct alignas(16) Crossings {
  std::array<std::uint32_t, 3> along;
  std::uint32_t firstVertex;
};

/// The edge of a vertex, or the cell of a triangle, by the lattice's sample at which it starts.
struct alignas(16) Site {
  std::uint32_t x;
  std::uint32_t y;
  std::uint32_t z;
  std::uint32_t kind;  ///< The edge's axis, or the triangle's three edges, a byte each.
};

/// The surface between the samples that reach a level and the others, as an indexed mesh that faces the others.
///
/// As in flying edges, the volume is read once, vertices and triangles are counted and numbered by a prefix sum, and
/// each is then written once. But the first pass keeps only a bit for each sample, so counting takes 32 cells at a
/// time, and writing has a thread for each vertex and triangle, however unevenly they are spread.
class Isosurface : public NumberedSurface {
 public:
  /// Waits for the device. The volume has one component, and must stay alive until the mesh is written. It may be a box
  /// that starts at `origin` in a larger volume, and then has the larger volume's matrix.
  void count(Stream stream, const ConstArrayView& volume, double level, bool isCapped, const Dimensions& origin = {});
  /// Call this after count() or selectRows(), and before the write functions.
  void list(Stream stream);
  std::size_t listBytes() const;

  /// Capacities: the counts with room to spare, which seldom change while the level moves.
  std::int64_t vertexRoom() const { return vertexRoom_; }
  std::int64_t triangleRoom() const { return triangleRoom_; }

  void writePositions(Stream stream, Float3* positions) const;
  void writeNormals(Stream stream, Float3* normals) const;
  void writeIndices(Stream stream, std::uint32_t* indices) const;

 private:
  double level_ = 0;
  std::int64_t vertexRoom_ = 0;
  std::int64_t triangleRoom_ = 0;

  Buffer masks_;
  Buffer crossings_;
  Buffer vertexSites_;
  Buffer triangleSites_;
};

}  // namespace inventor_cuda::algorithms
