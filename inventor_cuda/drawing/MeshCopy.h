#pragma once

#include "inventor_cuda/drawing/MeshBuffers.h"
#include "inventor_cuda/drawing/TerrainCopy.h"
#include "inventor_cuda/drawing/TriangleCopy.h"

namespace inventor_cuda {

/// A mesh in one GL context. It is drawn by the quickest method that honours the state. It keeps only the objects of
/// the methods that have drawn it since its last change.
class MeshCopy final : public ShapeCopy {
 public:
  MeshCopy(const Mesh& mesh, Memo& memo) : mesh_(&mesh), memo_(&memo) {}

  void plan(std::vector<GlWrite>& writes) override;
  void draw(SoGLRenderAction& action) override;

  /// For tests and the benchmark, which compare the methods.
  enum class Choice { QUICKEST, OPENGL, KERNELS };
  static inline Choice choice = Choice::QUICKEST;

 private:
  void sendState(SoGLRenderAction& action) const;

  const Mesh* mesh_;
  Memo* memo_;
  std::optional<MeshBuffers> buffers_;
  std::optional<TerrainCopy> terrain_;
  std::optional<TriangleCopy> triangles_;
  bool wereBuffersDrawn_ = false;
  bool wasOtherDrawn_ = false;
};

}  // namespace inventor_cuda
