#pragma once

#include <vector>

#include "algorithms/color/Colorize.h"
#include "inventor_cuda/dataflow/Step.h"
#include "inventor_cuda/drawing/Mesh.h"

namespace inventor_cuda {

/// Which surface of a volume is wanted. Surfaces of labels are always capped, and have no level.
struct SurfaceRule {
  bool isOfLabels = false;
  bool isCapped = false;
  double level = 0;

  bool operator==(const SurfaceRule&) const = default;
};

/// The surface of a volume of any size, from one pass over its tiles. It equals the surface of the whole volume bit for
/// bit. It is kept in host memory, which leaves the budget to the tiles.
class TiledSurface {
 public:
  /// Vertices and triangles, in the same order as from the whole volume.
  struct Arrays {
    std::array<std::vector<std::byte>, Mesh::PART_COUNT> parts;
    std::vector<std::byte> labels;
    std::vector<std::int64_t> samples;  ///< For labels: the sample on the inner side of each vertex.
  };

  /// Call this once. `layout` is the step's layout with another matrix, and `colors` are for labels. Throws as a
  /// Request does, and blames the node state's owner as soon as the mesh is larger than the budget.
  void extract(const dataflow::NodeState& blamed, const dataflow::StepPtr& step, const Layout& layout,
               const SurfaceRule& rule, const algorithms::Colors& colors);

  /// Only `min` and `max`, of the finite values, are valid, since tiles overlap.
  const Statistics& range() const { return range_; }

  /// The mesh then points into this object.
  void fill(Mesh& mesh, const Mesh::Stamp& stamp) const;

 private:
  Arrays arrays_;
  std::optional<ElementType> labelType_;
  Statistics range_;
  SbBox3f bounds_;
};

}  // namespace inventor_cuda
