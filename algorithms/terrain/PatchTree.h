#pragma once

#include <vector>

#include "algorithms/core/Words.h"
#include "algorithms/mesh/HeightField.h"
#include "algorithms/screen/Viewpoint.h"
#include "interop/Buffer.h"

namespace inventor_cuda::algorithms {

/// A height field is drawn as squares of this many cells a side, each at its own stride.
inline constexpr int patchCells = 16;

/// As a vertex shader takes it.
struct Patch {
  /// A bit each, in `coarserSides`.
  enum Side { LEFT = 1, RIGHT = 2, BOTTOM = 4, TOP = 8 };

  float x;
  float y;
  float stride;
  float coarserSides;  ///< On these sides the patch skips every other vertex, to match its neighbour.
  float skirtSide =
      0;  ///< With one, it is only a wall that hangs from that side, and closes the crack beside another grid.
  float skirtDrop = 0;
  float skirtReach = 0;  ///< How far the skirt's lower edge reaches under the other grid.
};

/// The view of boxes whose coordinates are a grid's x, y and level.
class GridView {
 public:
  explicit GridView(const Viewpoint& view);

  bool sees(Double3 low, Double3 high) const;
  bool seesAllOf(Double3 low, Double3 high) const;
  /// The most pixels that a step along each axis takes in the box.
  Double3 pixelsOfSteps(Double3 low, Double3 high) const;
  double distanceOf(Double3 place) const { return -dot(depthRow_, {place.x, place.y, place.z, 1}); }

 private:
  std::vector<Vector4> walls_;
  Vector4 depthRow_;
  Vector4 divisor_;
  double leastDivisor_;
  Double3 steps_;  ///< In pixels, where the divisor is 1.
};

/// A quadtree of a grid's patches, which knows how far each one's triangles lie from the full grid's.
class PatchTree {
 public:
  struct Node {
    bool isEmpty() const { return !(low <= high); }

    float low = INFINITY;
    float high = -INFINITY;
    float error = 0;  ///< In levels. It is infinite where the patch has both holes and samples.
  };

  /// The grid must have at least one cell. Waits for the device.
  void build(Stream stream, const Heights& heights, Buffer& work);

  const Node& root() const { return nodes_.back(); }

  /// For each side that borders another grid: the largest gap between the two grids there, in levels.
  using Seams = std::array<std::optional<float>, 4>;

  /// Gives the fewest patches that are within `tolerance` pixels of the full grid, or whose cells are no larger than a
  /// pixel, with the nearest first. Neighbours differ by one level at most, so there are no cracks. Seams get skirts
  /// that are as deep as a crack can be there.
  void choose(const GridView& view, double tolerance, const Seams& seams, std::vector<Patch>& patches);

 private:
  struct Place {
    int stride() const { return 1 << static_cast<unsigned>(level); }

    int level;  ///< Level 0 has no nodes, since its patches are never split.
    int x;
    int y;
  };
  struct Level {
    int columns;
    int rows;
    std::size_t first;
  };

  bool exists(const Place& place) const;
  std::size_t indexOf(const Place& place) const;
  std::pair<Double3, Double3> boxOf(const Place& place) const;
  template <class Visit>
  void forEachChild(const Place& place, const Visit& visit) const;
  /// Below a patch that is wholly in view, no other needs to be tested for that.
  void refine(const Place& place, const GridView& view, double tolerance, bool isAllSeen);
  void split(const Place& place);
  void collect(const Place& place, const GridView& view, double tolerance, const Seams& seams, bool isAllSeen);

  std::array<int, 2> cells_{};
  std::vector<Level> levels_;
  std::vector<Node> nodes_;
  std::vector<bool> isSplit_;
  std::vector<std::pair<float, Patch>> chosen_;
};

/// What a kernel finds for a node, from the vertices of its children. Each field is an atomic maximum.
struct PatchSurvey {
  /// Sorts as the number does, and is never 0.
  static PORTABLE std::uint32_t wordOf(float number) {
    return bitsOf(number) ^ (bitsOf(number) >> 31 != 0 ? ~0U : 1U << 31);
  }
  static float numberOf(std::uint32_t word) {
    return word == 0 ? -INFINITY : floatOf(word ^ (word >> 31 != 0 ? 1U << 31 : ~0U));
  }

  std::uint32_t negatedLow;
  std::uint32_t high;
  std::uint32_t error;  ///< The largest distance of the node's triangles from its children's.
  std::uint32_t hasHole;
};

/// Surveys the nodes of one level, row by row. `surveys` must start as zeros.
void surveyPatches(Stream stream, const Heights& heights, int level, int columns, int rows, PatchSurvey* surveys);

}  // namespace inventor_cuda::algorithms
