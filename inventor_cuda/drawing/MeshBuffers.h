#pragma once

#include <array>
#include <optional>

#include "interop/gl/SharedBuffer.h"
#include "inventor_cuda/drawing/Drawable.h"
#include "inventor_cuda/drawing/Mesh.h"

class SoState;

namespace inventor_cuda {

/// A mesh in one GL context: a buffer for each part.
class MeshBuffers final : public GlCopy {
 public:
  MeshBuffers(const Mesh& mesh, Evaluator& evaluator) : mesh_(&mesh), evaluator_(&evaluator) {}

  void plan(std::vector<GlWrite>& writes) override;

  /// Changes elements of the action's state, so the caller pushes that first.
  void draw(SoGLRenderAction& action) const;

 private:
  struct Part {
    SharedBuffer buffer;
    std::optional<Mesh::Stamp> stamp;
  };

  bool bind(Mesh::Part part) const;
  void bindArrays(SoState* state) const;
  void drawPrimitives() const;

  const Mesh* mesh_;
  Evaluator* evaluator_;
  std::array<Part, Mesh::PART_COUNT> parts_;
};

}  // namespace inventor_cuda
