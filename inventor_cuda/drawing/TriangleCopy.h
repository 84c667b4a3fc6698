#pragma once

#include "inventor_cuda/core/Memo.h"
#include "inventor_cuda/drawing/Mesh.h"

class SoGLRenderAction;

namespace inventor_cuda {

class Screen;

/// A mesh of small triangles in the device's memory, which kernels draw. OpenGL gets only its pixels.
class TriangleCopy {
 public:
  /// Whether drawing the mesh with kernels may be quicker than OpenGL on some card.
  static bool mayPay(const Mesh& mesh);

  /// Returns false if OpenGL must draw the mesh: because kernels cannot honour the state, because memory is short, or,
  /// unless `insists` is set, because OpenGL is quicker.
  bool draw(SoGLRenderAction& action, const Mesh& mesh, Memo& memo, bool insists);

 private:
  struct Part {
    Buffer memory;
    std::optional<Mesh::Stamp> stamp;
  };

  template <class Item>
  const Item* partOf(const Mesh& mesh, Mesh::Part kind, Context& context);

  std::array<Part, Mesh::PART_COUNT> parts_;
  std::shared_ptr<Screen> screen_;
  int drawsToSkip_ = 0;  ///< Set when the kernels give up a view, since the next views will be much the same.
};

}  // namespace inventor_cuda
