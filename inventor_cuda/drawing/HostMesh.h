#pragma once

#include <Inventor/SoPrimitiveVertex.h>
#include <inventor_cuda/SoCudaMeshShape.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "interop/Context.h"
#include "inventor_cuda/drawing/Mesh.h"

namespace inventor_cuda {

/// A mesh copied to the host, for the actions that ask for primitives.
class HostMesh {
 public:
  HostMesh(const Mesh& mesh, Context& context);

  /// Gives the vertices of each primitive that has no hole in it, triangles counter-clockwise.
  void forEachPrimitive(const std::function<void(std::span<const std::uint32_t>)>& visit) const;

  SoPrimitiveVertex vertex(std::uint32_t index) const;

  /// The colours as Coin packs them, or none. A vertex's material index is an index into them.
  const std::vector<std::uint32_t>& packedColors() const { return colors_; }

  SoCudaMeshShape::Measures measure() const;

  /// Leaves out the vertices that are holes. `mesh` and `context` must be those given to the constructor.
  void visitArrays(const Mesh& mesh, Context& context, const std::function<void(const MeshArrays&)>& visit) const;

 private:
  Mesh::Primitive primitive_;
  int cornersEach_;
  bool isStrip_;
  bool isClockwise_;
  algorithms::Double3 origin_;
  std::vector<algorithms::Float3> positions_;
  std::vector<algorithms::Float3> normals_;
  std::vector<algorithms::Float2> texCoords_;
  std::vector<std::uint32_t> colors_;
  std::vector<std::uint32_t> indices_;
};

}  // namespace inventor_cuda
