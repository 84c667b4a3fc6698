#pragma once

#include <Inventor/SbBox3f.h>
#include <Inventor/SbLine.h>
#include <Inventor/SbPlane.h>

#include <array>
#include <cstdint>
#include <functional>
#include <optional>

#include "algorithms/mesh/Grid.h"
#include "algorithms/pick/Pick.h"
#include "inventor_cuda/drawing/Legend.h"

class SoCudaDetail;

namespace inventor_cuda {

class Array;
struct Overlay;
class Terrain;

/// A shape's geometry, as recipes that write it to any memory, OpenGL's or not.
struct Mesh {
  enum class Primitive { POINTS, LINES, LINE_STRIP, TRIANGLES, TRIANGLE_STRIPS };

  /// The items of these parts are Float3, Float3, Rgba, Float2 and uint32_t.
  enum Part { POSITIONS, NORMALS, COLORS, TEX_COORDS, INDICES, PART_COUNT };
  static constexpr std::array<std::size_t, PART_COUNT> itemBytes{12, 12, 4, 8, 4};

  /// Identifies a part's contents. The part is written again only when its stamp changes.
  struct Stamp {
    std::uint64_t version = 0;  ///< The version of the array or the run that the part comes from.
    std::array<std::int64_t, 3> details{};

    bool operator==(const Stamp&) const = default;
  };

  struct Recipe {
    Stamp stamp;
    std::function<void(Stream, void*)> write;
    /// Set if the items are in host memory already. In that case the items of all parts are.
    const void* onHost = nullptr;
  };

  /// The recipe writes items of type `Item`.
  template <class Item, class Write>
  void set(Part part, const Stamp& stamp, const Write& write) {
    parts[part] = {stamp, [write](Stream stream, void* items) { write(stream, static_cast<Item*>(items)); }};
  }

  /// Sets the counts, the indices and the texture coordinates.
  void setGrid(algorithms::Grid grid, algorithms::Mirroring mirroring);

  /// `source` has real samples of any type.
  void setVectors(Part part, const Stamp& stamp, const ConstArrayView& source);
  /// Sets the vertex count too.
  void setPositions(const Stamp& stamp, const ConstArrayView& source);

  /// Makes a pick report the volume's sample that is nearest to the hit.
  void sampleNearHits(const ConstArrayView& volume, const Matrix& toIndices);

  /// Returns the layout to make positions from. For saving, or if isFar(), its translation is moved into `origin`.
  Layout placeAs(Layout layout, bool isForDrawing);
  /// Chooses `origin` for given vertices. Call this before setPositions().
  void placeAs(Array& vertices);

  /// 1 for points, 2 for lines and 3 for triangles.
  int cornersPerPrimitive() const;
  bool isStrip() const { return primitive == Primitive::LINE_STRIP || primitive == Primitive::TRIANGLE_STRIPS; }
  bool has(Part part) const { return static_cast<bool>(parts[part].write); }
  std::int64_t count(Part part) const { return !has(part) ? 0 : part == INDICES ? indexCount : vertexCount; }
  std::size_t bytes(Part part) const { return static_cast<std::size_t>(count(part)) * itemBytes[part]; }
  std::size_t roomBytes(Part part) const {
    return !has(part) ? 0 : (part == INDICES ? indexCapacity : vertexCapacity) * itemBytes[part];
  }
  std::int64_t cornerCount() const { return count(has(INDICES) ? INDICES : POSITIONS); }

  Primitive primitive = Primitive::POINTS;
  std::int64_t vertexCount = 0;
  std::int64_t indexCount = 0;
  /// What to make room for, if the counts vary.
  std::int64_t vertexCapacity = 0;
  std::int64_t indexCapacity = 0;
  std::int64_t gridTriangles = 0;
  std::array<Recipe, PART_COUNT> parts;
  std::function<SbBox3f()> bounds;  ///< May wait for the device.
  World world;
  /// POSITIONS are relative to this point, since floats are too coarse for places on a map.
  algorithms::Double3 origin{};
  /// A label for each vertex. Labels are saved, but not drawn.
  struct Labels {
    ElementType type;
    Recipe recipe;
  };
  std::optional<Labels> labels;
  bool isTranslucent = false;
  std::vector<LegendSource> legends;

  /// Set if the positions are an array already, so that a pick need not write them. They are not relative to `origin`.
  std::optional<ConstArrayView> positions;
  /// The array whose values a pick reports, if any. Without `sampleOf` it has a sample for each vertex.
  ConstArrayView sampled;
  Dimensions sampledOrigin{};  ///< The index of its first sample, if `sampled` is a box of the input.
  std::function<std::int64_t(Stream, const algorithms::Hit&)> sampleOf;
  /// In place of `sampled`, for an array that is not held.
  std::function<SoCudaDetail*(std::int64_t sample)> readDetail;

  /// For a mesh that is too large to be searched whole: visits the parts that a line may meet, in order along the line,
  /// until `visit` returns true.
  std::function<void(const SbLine& line, const Mesh& whole, const std::function<bool(const Mesh&)>& visit)>
      forEachPartAlong;

  const Overlay* overlay = nullptr;
  /// Set for a height field whose views need not draw all its triangles.
  Terrain* terrain = nullptr;

  /// An open surface with computed normals is lit and drawn on both sides, whatever the shape hints say.
  bool isTwoSided = false;
  /// From above this plane the back faces show only at the rims, so the cost of two-sided lighting is saved.
  std::optional<SbPlane> ceiling;
  bool isClockwise = false;
};

SbBox3f movedBox(const SbBox3f& box, algorithms::Double3 way);

/// The box around the finite coordinates. Waits for the device.
SbBox3f boundsOfVertices(Array& vertices);

}  // namespace inventor_cuda
