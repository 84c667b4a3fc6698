#pragma once

#include <Inventor/fields/SoSFNode.h>

#include <array>
#include <optional>

#include "interop/gl/SharedObjects.h"
#include "inventor_cuda/dataflow/Array.h"
#include "inventor_cuda/drawing/Drawable.h"
#include "inventor_cuda/drawing/Mesh.h"

class SoState;

namespace inventor_cuda {

/// A mesh in one GL context: a buffer for each part.
class MeshBuffers {
 public:
  MeshBuffers(const Mesh& mesh, Memo& memo) : mesh_(&mesh), memo_(&memo) {}

  void plan(std::vector<GlWrite>& writes);
  void draw(SoState* state) const;

 private:
  struct Part {
    SharedBuffer buffer;
    std::optional<Mesh::Stamp> stamp;
  };

  bool bind(Mesh::Part part) const;
  void bindArrays(SoState* state) const;
  void drawPrimitives() const;

  const Mesh* mesh_;
  Memo* memo_;
  std::array<Part, Mesh::PART_COUNT> parts_;
};

// Checks of the arrays that have a sample for each vertex. Each blames `field`, and accepts a null array.

void requireVertexCount(const SoSFNode& field, const Array* array, const Array& vertices);
void requireVectors(const SoSFNode& field, const Array* array, int fewestComponents);

}  // namespace inventor_cuda
