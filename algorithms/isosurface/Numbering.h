#pragma once

#include <cstdint>

#include "algorithms/isosurface/Classify.h"
#include "algorithms/mesh/Vectors.h"
#include "interop/Buffer.h"

namespace inventor_cuda::algorithms {

struct alignas(16) Counts {
  std::int64_t vertices;
  std::int64_t triangles;
};

/// The bytes of the positions, normals and indices together.
inline std::size_t meshBytes(const Counts& counts) {
  return static_cast<std::size_t>(2 * counts.vertices + counts.triangles) * sizeof(Float3);
}

/// Throws if there are more triangles than 32-bit counts can draw. That also keeps the vertices below 2^31.
void requireOneMesh(const Counts& counts, const char* howMany = "");

/// A surface whose vertices and triangles are numbered in the order of its lattice's words. So consecutive rows have
/// one range of vertices and one of triangles, which can be listed and written alone.
class NumberedSurface {
 public:
  /// The most memory that counting takes for a volume of this size.
  static std::size_t countingBytes(const Dimensions& volume);

  /// The counts of the selected rows. Right after counting, all rows are selected.
  const Counts& counts() const { return selected_; }
  std::int64_t vertexCount() const { return selected_.vertices; }
  std::int64_t triangleCount() const { return selected_.triangles; }

  /// These wait for the device. Indices go on counting from the lattice's first row.
  Counts countBefore(Stream stream, std::int64_t y, std::int64_t z) const;
  void selectRows(Stream stream, std::int64_t y, std::int64_t z, std::int64_t rows);
  const Counts& skipped() const { return skipped_; }

 protected:
  /// Gives room for each word's counts, or null if the volume is empty. `origin` is the index of its first sample.
  Counts* start(Stream stream, const ConstArrayView& volume, const Dimensions& origin, bool isCapped);
  /// Replaces the counts by their inclusive prefix sums, and waits for the total.
  void number(Stream stream);

  ConstArrayView volume_;
  Vector3<std::int64_t> origin_{};
  Lattice lattice_;
  Box words_;  ///< The selected words.
  Counts skipped_{};
  Counts selected_{};
  Buffer cases_;
  Buffer sums_;

 private:
  Buffer scanScratch_;
};

}  // namespace inventor_cuda::algorithms
